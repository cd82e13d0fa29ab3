"""Parses the text of one HCL expression into a tree of nodes."""

from functools import lru_cache

from tfkeys.backports import re
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.templates import TemplateReader
from tfkeys.syntax.tokens import MAX_NESTING, ParseError, Tokens, TooDeep

_LEVELS = (("||",), ("&&",), ("==", "!="), ("<", ">", "<=", ">="), ("+", "-"), ("*", "/", "%"))
PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS, 1) for operator in operators}
_KEYWORDS = {"true": True, "false": False, "null": None}
_NUMBER = re.compile(r"[0-9]+\.?[0-9]*(?:[eE][+-]?[0-9]+)?")
# The commonest step, read in one match and not token by token.
_PLAIN_STEP = re.compile(r"\.([A-Za-z_][A-Za-z0-9_-]*+)(?=[\x00-\x7f])").match


@lru_cache(maxsize=2048)
def parse_expression(text: str) -> Node:
    """Parse one HCL expression. This never raises: invalid text gives a Broken node at the place of the error."""
    parser = Parser(text + "\n")
    try:
        parser.advance()
        tree = parser.expression()
        if parser.kind != "\n":
            raise parser.unexpected("the end of the line")
        parser.newlines_matter(False)
        parser.advance()
        if parser.kind:
            raise parser.unexpected("the end of the expression")
    except ParseError as error:
        return _broken(error, text)
    return tree


# A module may render a whole folder of templates in each of its instances.
@lru_cache(maxsize=1024)
def parse_template(text: str) -> Node:
    """Parse a template file, or a string of a `.tf.json` file."""
    try:
        return TemplateReader(Parser(text)).bare()
    except ParseError as error:
        return _broken(error, text)


def _broken(error: ParseError, text: str) -> Node:
    start = max(min(error.offset, len(text) - 1), 0)
    return nodes.Broken(error.message, isinstance(error, TooDeep)).at(start, min(start + 1, len(text)))


class Parser(Tokens):
    """Reads tokens and builds an expression tree from them, following HCL's operator precedence."""

    __slots__ = ()

    def expression(self) -> Node:
        self.descend()
        tree = self._binary(1)
        if self.take("?"):
            if_true = self.expression()
            self.expect(":")
            tree = nodes.Conditional(tree, if_true, self.expression()).at(tree.start, self.last_end)
        self.depth -= 1
        return tree

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise TooDeep(self.start)

    def loop_header(self) -> tuple[tuple[str | None, str], Node]:
        """Parse `for k, v in source`, starting at the word `for`. Return the two names and the source expression."""
        self.advance()
        key_name, value_name = None, self.name()
        if self.take(","):
            key_name, value_name = value_name, self.name()
        if not self.at_word("in"):
            raise self.unexpected("`in`")
        self.advance()
        return (key_name, value_name), self.expression()

    def _binary(self, lowest: int) -> Node:
        left = self._operand()
        while (level := PRECEDENCE.get(operator := self.kind, 0)) >= lowest:
            self.advance()
            left = nodes.Binary(left, operator, self._binary(level + 1)).at(left.start, self.last_end)
        return left

    def _operand(self) -> Node:
        kind, start = self.kind, self.start
        if kind in ("-", "!"):
            self.descend()
            self.advance()
            operand = self._operand()
            self.depth -= 1
            return nodes.Unary(kind, operand).at(start, self.last_end)
        term = self.term().at(start, self.last_end)
        if self.kind in (".", "["):
            return nodes.Traversal(term, self._steps()).at(start, self.last_end)
        return term

    def term(self) -> Node:
        """Return a name, a literal, a call or something in brackets, without the steps and operators that follow it."""
        kind = self.kind
        if kind == "name":
            name = self.name()
            if self.kind in ("(", "::"):
                return self._call(name)
            return nodes.Literal(_KEYWORDS[name]) if name in _KEYWORDS else nodes.Name(name)
        term: Node
        if kind == "plain":
            term = nodes.Literal(self.text[self.start + 1 : self.end - 1])
        elif kind == "number":
            if not _NUMBER.fullmatch(self.word):
                raise ParseError("this is not a number", self.start)
            term = nodes.Numeral(self.word)
        elif kind == '"':
            term = TemplateReader(self).quoted()
        elif kind == "<<":
            term = TemplateReader(self).heredoc()
        elif kind in ("(", "[", "{"):
            return self._bracketed(kind)
        else:
            raise self.unexpected("an expression")
        self.advance()
        return term

    def _open(self) -> bool:
        outer = self.newlines_matter(False)
        self.advance()
        return outer

    def _close(self, bracket: str, outer: bool) -> None:
        self.newlines_matter(outer)
        self.expect(bracket)

    def _bracketed(self, bracket: str) -> Node:
        outer = self._open()
        term: Node
        if bracket == "(":
            term = nodes.Parens(self.expression())
        elif self.at_word("for"):
            term = self._loop(makes_object=bracket == "{")
        elif bracket == "[":
            term = nodes.Tuple(self._listed("]"))
        else:
            term = self._object()
        self._close({"(": ")", "[": "]", "{": "}"}[bracket], outer)
        return term

    def _listed(self, closer: str) -> list[Node]:
        items = []
        while self.kind != closer:
            items.append(self.expression())
            if not self.take(","):
                break
        return items

    def _call(self, name: str) -> Node:
        while self.take("::"):
            name += "::" + self.name()
        if self.kind != "(":
            raise self.unexpected("`(`")
        outer = self._open()
        arguments = self._listed(")")
        expands = self.take("...")
        self._close(")", outer)
        return nodes.Call(name, arguments, expands)

    def _object(self) -> Node:
        self.newlines_matter(True)
        entries = []
        while self.kind != "}":
            if self.take("\n"):
                continue
            bare = self.kind == "name"
            key = self.expression()
            if bare and isinstance(key, nodes.Name | nodes.Literal):
                key = nodes.Literal(self.text[key.start : key.end]).at(key.start, key.end)
            if not self.take(":"):
                self.expect("=")
            entries.append((key, self.expression()))
            if not self.take(",") and self.kind not in ("\n", "}"):
                raise self.unexpected("a comma, a new line or `}`")
        return nodes.Object(entries)

    def _loop(self, makes_object: bool) -> Node:
        names, source = self.loop_header()
        self.expect(":")
        key = condition = None
        if makes_object:
            key = self.expression()
            self.expect("=>")
        value = self.expression()
        groups = makes_object and self.take("...")
        if self.at_word("if"):
            self.advance()
            condition = self.expression()
        return nodes.For(names, source, value, key, condition, groups)

    def _steps(self) -> list[Node]:
        steps = []
        while self.kind in (".", "["):
            start = self.start
            if step := _PLAIN_STEP(self.text, start):
                steps.append(nodes.Attr(step[1]).at(start, step.end()))
                self.end = step.end()
                self.advance()
                continue
            steps.append((self._dot_step() if self.take(".") else self._bracket_step()).at(start, self.last_end))
        return steps

    def _dot_step(self) -> Node:
        if not self.take("*"):
            return self._member()
        # The old splat covers only the dotted steps after it: `a.*.b[0]` indexes the result.
        steps = []
        while self.kind == ".":
            start = self.start
            self.advance()
            steps.append(self._member().at(start, self.last_end))
        return nodes.Splat(steps)

    def _member(self) -> Node:
        if self.kind != "number":
            return nodes.Attr(self.name())
        if not self.word.isdigit():
            raise ParseError("write this index in brackets", self.start)
        key = nodes.Numeral(self.word).at(self.start, self.end)
        self.advance()
        return nodes.Index(key)

    def _bracket_step(self) -> Node:
        outer = self._open()
        if not self.take("*"):
            key = self.expression()
            self._close("]", outer)
            return nodes.Index(key)
        self._close("]", outer)
        self.descend()
        steps = self._steps()
        self.depth -= 1
        return nodes.Splat(steps)
