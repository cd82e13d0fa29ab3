"""Finds the parts of a file's text that may hold a secret, so that reports can mask them when they quote code."""

import re
from collections.abc import Iterator, Set
from functools import lru_cache

from tfkeys.syntax.files import parse_file
from tfkeys.syntax.nodes import Broken, Call, Literal, Node, Numeral, Object, walk
from tfkeys.syntax.outline import Attribute, Block, SourceFile
from tfkeys.syntax.scanner import NEXT_DEFINITION

_CODE = (".tf", ".tofu", ".tf.json", ".tofu.json")
_VARIABLE = re.compile(r"^[ \t]*variable\b[^{\n]*", re.MULTILINE)
_COMMENT = re.compile(r"(?<=[\s,]#).*|(?<=\s//).*|(?<=/\*)(?s:.*?)(?=\*/)")
# How a line of Terraform code starts: with a block's header, or with the name of an argument.
_START_OF_CODE = re.compile(r'[ \t]*(?:[a-z_]+(?: +"[\w-]+")* +\{|[\w-]+ += )')
_LITERALS = re.compile(r'".*"|".*|\b\d\w*')
_HIDDEN = re.compile(r'[^\s"=,:\[\]{}()]')
_NAMED_LIKE_A_SECRET = re.compile(
    r"(?:^|_)(?:password|passphrase|secret|token|credentials|(?:secret|access|private|api)_key)$"
)


def is_named_like_a_secret(name: str) -> bool:
    """Return whether a name such as `db_password` suggests a secret, for a value that nothing declares sensitive."""
    return _NAMED_LIKE_A_SECRET.search(name.lower()) is not None


def without_secrets(path: str, text: str, quoted_at: int, with_literals: bool = True) -> str:
    """Return a file's text with `*` in place of each character that may be secret. The length stays the same.

    `quoted_at` is the offset that the report points at. Without `with_literals`, every string and number is masked too,
    which suits a finding that is about a secret.
    """
    return _without_secrets(path, text, quoted_at if path.endswith(".json") else 0, with_literals)


def is_input(file: SourceFile, offset: int) -> bool:
    """Return whether an offset lies in an input value, such as a var file or a variable's default.

    Reports mask those.
    """
    if not file.path.endswith(_CODE):
        return True
    defaults = (block.attributes.get("default") for block in file.body.nested("variable"))
    return any(default and default.place.span.start <= offset < default.place.span.end for default in defaults)


# A report often quotes one file many times.
@lru_cache(maxsize=8)
def _without_secrets(path: str, text: str, quoted_at: int, with_literals: bool) -> str:
    file = parsed_for_quoting(path, text)
    spans = list(_spans_to_hide(file, quoted_at))
    if not with_literals:
        spans += [span for attribute in file.body.all_attributes() for span in literals_in(attribute)]
    pieces, done = [], 0
    for span in sorted(spans, key=lambda span: span.start):
        if span.stop > done:
            start = max(span.start, done)
            pieces += [text[done:start], _HIDDEN.sub("*", text[start : span.stop])]
            done = span.stop
    return "".join(pieces) + text[done:]


@lru_cache(maxsize=1)
def parsed_for_quoting(path: str, text: str) -> SourceFile:
    """Parse a file that a report quotes, once for the several searches for secrets in it."""
    return parse_file(path, text)


def literals_in(attribute: Attribute) -> Iterator[range]:
    """Yield the ranges of the literal strings and numbers in an attribute's value, so that they can be masked.

    References and function names are code, not secrets. So are the outermost keys, which name Terragrunt's inputs.
    """
    value, nodes = _value_of(attribute), list(walk(attribute.tree))
    # JSON's escapes shift the offsets inside a string.
    if attribute.anchor.path.endswith(".json") or any(isinstance(node, Broken) for node in nodes):
        yield value
        return
    objects = [node for node in nodes if isinstance(node, Object)]
    inner = {part for each in objects for _, entry in each.entries for part in walk(entry)}
    names = {key for each in objects if each not in inner for key, _ in each.entries}
    for node in nodes:
        is_text = isinstance(node, Literal) and isinstance(node.value, str)
        if isinstance(node, Numeral) or (is_text and not (node in names and attribute.text[node.start] != '"')):
            yield value[node.start : node.end]


def secret_variables(file: SourceFile) -> set[str]:
    """Return the names of the variables that the file declares as sensitive or ephemeral."""
    blocks = file.body.nested("variable")
    return {
        name
        for block in blocks
        if _has_flag(block, "sensitive") or _has_flag(block, "ephemeral")
        for name in block.labels
    }


def declared_secrets(file: SourceFile, variables: Set[str] = frozenset()) -> Iterator[range]:
    """Yield the ranges of text that are declared secret: the arguments of sensitive(), and the values of secret
    variables.

    A variable is secret if this file declares it sensitive or ephemeral, or if it is named in `variables`.
    """
    variables = secret_variables(file) | variables
    for block in file.body.nested("variable"):
        if "default" in block.attributes and not variables.isdisjoint(block.labels):
            yield _value_of(block.attributes["default"])
    if not file.path.endswith(_CODE):
        yield from (_value_of(attribute) for attribute in file.body.all_attributes() if attribute.name in variables)
    for attribute in file.body.all_attributes():
        if "sensitive" in attribute.text:
            yield from _wrapped_as_sensitive(attribute, file.path.endswith(".json"))


def _spans_to_hide(file: SourceFile, quoted_at: int) -> Iterator[range]:
    is_terragrunt = file.path.endswith(".hcl") and (file.body.blocks or "inputs" in file.body.attributes)
    if is_terragrunt and not file.problems:
        yield from _values_in_terragrunt(file)
        return
    if not file.path.endswith(_CODE):
        yield from _all_but_names(file)
        return
    yield from declared_secrets(file)
    # An override file, or a module that it is passed to, can make any default sensitive.
    yield from (
        _value_of(block.attributes["default"])
        for block in file.body.nested("variable")
        if "default" in block.attributes
    )
    if not file.path.endswith(".json"):
        yield from _broken_variables(file)
    elif file.problems and not file.body.blocks:
        yield range(len(file.text))
    else:
        # JSON is often one line, so quoting a finding would quote the whole file.
        yield from (
            value for attribute in file.body.all_attributes() if quoted_at not in (value := _value_of(attribute))
        )
        if file.problems and not any(quoted_at in _value_of(attribute) for attribute in file.body.all_attributes()):
            yield range(len(file.text))


def _values_in_terragrunt(file: SourceFile) -> Iterator[range]:
    """Yield the ranges to mask in a Terragrunt file: its strings, numbers and comments.

    The code around them stays readable.
    """
    generating = (block for block in file.body.nested("generate") if str(block.literal("path")).endswith(_CODE))
    generated = [block.attributes.get("contents") for block in generating]
    for attribute in file.body.all_attributes():
        is_code = attribute in generated and attribute.text.startswith("<<")
        yield from _values_in_generated_code(attribute) if is_code else literals_in(attribute)
    yield from (range(*comment.span()) for comment in _COMMENT.finditer(file.text))


def _values_in_generated_code(heredoc: Attribute) -> Iterator[range]:
    """Yield the strings and numbers of each line that is plainly Terraform code, and the whole of any other line."""
    value = _value_of(heredoc)
    for line in re.finditer(".+", heredoc.text):
        code = _START_OF_CODE.match(heredoc.text, *line.span())
        hidden = _LITERALS.finditer(heredoc.text, code.end(), line.end()) if code else [line]
        yield from (value[found.start() : found.end()] for found in hidden)


def _all_but_names(file: SourceFile) -> Iterator[range]:
    """Yield the ranges to mask in a var file or a Terragrunt file: everything except the names that it assigns to.

    After a syntax error the names are masked too, because what looks like a name may be part of a value.
    """
    fault = min((problem.span.start for problem in file.problems), default=len(file.text))
    places = [attribute.name_place for attribute in file.body.all_attributes()]
    if file.path.endswith(".hcl") and (inputs := file.body.attributes.get("inputs")):
        places += map(inputs.place_of, _input_names(inputs.tree))
    names = sorted((place.span for place in places), key=lambda name: name.start)
    start = 0
    for name in (span for span in names if span.end <= fault):
        yield range(start, name.start)
        start = name.end
    yield range(start, len(file.text))


def _input_names(inputs: Node) -> Iterator[Node]:
    """Yield the keys of a Terragrunt file's `inputs`, which are the names of variables."""
    if isinstance(inputs, Object):
        yield from (key for key, _ in inputs.entries if isinstance(key, Literal))
    elif isinstance(inputs, Call) and inputs.name == "merge":
        yield from (key for argument in inputs.arguments for key in _input_names(argument))


def _broken_variables(file: SourceFile) -> Iterator[range]:
    """Yield the ranges to mask in `variable` blocks that have a syntax error: everything after the word `default`.

    The error hides where the default ends.
    """
    if file.problems:
        for header in _VARIABLE.finditer(file.text):
            following = NEXT_DEFINITION.search(file.text, header.end())
            end = following.start() if following else len(file.text)
            default = re.compile(r"\bdefault\b").search(file.text, header.start(), end)
            if default and any(header.start() <= problem.span.start < end for problem in file.problems):
                yield range(default.end(), end)


def _wrapped_as_sensitive(attribute: Attribute, is_json: bool) -> Iterator[range]:
    value = _value_of(attribute)
    if is_json or isinstance(attribute.tree, Broken):
        if call := re.search(r"\bsensitive\s*\(", attribute.text):
            yield value[call.end() :]
        return
    for node in walk(attribute.tree):
        if isinstance(node, Call) and node.name == "sensitive":
            yield from (value[part.start : part.end] for part in walk(node) if isinstance(part, Literal | Numeral))


def _has_flag(block: Block, name: str) -> bool:
    return name in block.attributes and block.literal(name) is not False


def _value_of(attribute: Attribute) -> range:
    span = attribute.value_place.span
    return range(span.start, span.end)
