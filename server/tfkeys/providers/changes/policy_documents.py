"""Renders `data "aws_iam_policy_document"`, so that two policies can be compared by what they allow.

The data source asks nothing of the cloud. Its result stays opaque, and gets a term that spells out the document.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from tfkeys.providers.request import Body, Request
from tfkeys.values.cases import has_cases
from tfkeys.values.convert import convert
from tfkeys.values.errors import EvalError
from tfkeys.values.marks import deep_unmarked
from tfkeys.values.terms import Term, json_escaped, placeholder, template_term, term_of
from tfkeys.values.types import STRING
from tfkeys.values.value import NULL, Value

_LISTS = {"actions": "Action", "not_actions": "NotAction", "resources": "Resource", "not_resources": "NotResource"}
_PRINCIPALS = {"principals": "Principal", "not_principals": "NotPrincipal"}


class _NotRendered(Exception):
    """Raised when a policy cannot be rendered, because tfkeys lacks part of its structure, such as its number
    of statements.
    """


def policy_term(request: Request, name: str) -> Term | None:
    """Return a symbol that spells out the JSON of an `aws_iam_policy_document`, or None if tfkeys cannot render it."""
    if request.type_name != "aws_iam_policy_document" or name not in ("json", "minified_json"):
        return None
    renderer = _Renderer()
    try:
        document = renderer.document(request.body)
    except (_NotRendered, EvalError, ValueError):
        return None
    layout: dict[str, Any] = {"indent": 2} if name == "json" else {"separators": (",", ":")}
    text = json.dumps(document, ensure_ascii=False, **layout)
    stretches = re.split(f"({'|'.join(renderer.missing)})", text) if renderer.missing else [text]
    return template_term(renderer.missing.get(part, part) for part in stretches)


class _Renderer:
    def __init__(self) -> None:
        # By placeholder: the term of the string that it stands for.
        self.missing: dict[str, Term] = {}

    def document(self, body: Body) -> dict[str, Any]:
        if {"source_json", "override_json"} & set(body.argument_names()):
            raise _NotRendered
        own = {"Version": self._text(body, "version") or "2012-10-17", "Id": self._text(body, "policy_id")}
        own_statements = [self._statement(statement) for statement in _blocks(body, "statement")]
        sources, overrides = (
            [json.loads(text) for item in _elements(body, name) if (text := self._spelled(item, is_json=True))]
            for name in ("source_policy_documents", "override_policy_documents")
        )
        merged: dict[str, Any] = {"Version": "", "Id": ""}
        # A later statement takes the place of an earlier one with the same sid.
        statements: dict[object, Any] = {}
        for part in (*sources, own | {"Statement": own_statements}, *overrides):
            if not isinstance(part, dict) or not isinstance(listed := part.get("Statement", []), list):
                raise _NotRendered
            merged = {
                "Version": max(merged["Version"], str(part.get("Version", ""))),
                "Id": part.get("Id") or merged["Id"],
            }
            for statement in listed:
                sid = statement.get("Sid") if isinstance(statement, dict) else None
                statements[str(sid) if sid else len(statements)] = statement
        return _without_empty(merged | {"Statement": list(statements.values())})

    def _statement(self, body: Body) -> dict[str, Any]:
        statement: dict[str, Any] = {"Sid": self._text(body, "sid"), "Effect": self._text(body, "effect") or "Allow"}
        for name, key in _LISTS.items():
            statement[key] = _one_or_many(sorted(set(self._texts(body, name)), reverse=True))
        for name, key in _PRINCIPALS.items():
            by_type: dict[str, set[str]] = {}
            for block in _blocks(body, name):
                by_type.setdefault(self._text(block, "type"), set()).update(self._texts(block, "identifiers"))
            principals = {kind: _one_or_many(sorted(by_type[kind], reverse=True)) for kind in sorted(by_type)}
            statement[key] = "*" if principals == {"*": "*"} else principals
        tests: dict[str, dict[str, list[str]]] = {}
        for block in _blocks(body, "condition"):
            variables = tests.setdefault(self._text(block, "test"), {})
            variables.setdefault(self._text(block, "variable"), []).extend(self._texts(block, "values"))
        statement["Condition"] = {
            test: {variable: _one_or_many(tests[test][variable]) for variable in sorted(tests[test])}
            for test in sorted(tests)
        }
        return _without_empty(statement)

    def _text(self, body: Body, name: str) -> str:
        return self._spelled(deep_unmarked(body.argument(name) or NULL))

    def _texts(self, body: Body, name: str) -> list[str]:
        # `&{aws:username}` is how a policy variable is written without Terraform taking it for an interpolation.
        return [self._spelled(item).replace("&{", "${") for item in _elements(body, name)]

    def _spelled(self, value: Value, is_json: bool = False) -> str:
        """Return a string, with a placeholder for each part of it that tfkeys lacks."""
        if not value.unresolved:
            return "" if value.is_null else str(convert(value, STRING).data)
        identity = term_of(value)
        if identity is None or has_cases(value):
            raise _NotRendered
        pieces = [
            piece if is_json or isinstance(piece, str) else json_escaped(piece)
            for piece in identity.pieces or [identity]
        ]
        self.missing |= {placeholder(piece).data: piece for piece in pieces if isinstance(piece, Term)}
        return "".join(placeholder(piece).data if isinstance(piece, Term) else piece for piece in pieces)


def _elements(body: Body, name: str) -> list[Value]:
    collection = deep_unmarked(body.argument(name) or NULL)
    if collection.unresolved:
        raise _NotRendered
    return list(collection.parts)


def _blocks(body: Body, name: str) -> Sequence[Body]:
    blocks = body.blocks(name) if name in body.block_names() else ()
    if isinstance(blocks, Value):
        raise _NotRendered
    return blocks


def _one_or_many(texts: list[str]) -> str | list[str]:
    return texts[0] if len(texts) == 1 else texts


def _without_empty(parts: dict[str, Any]) -> dict[str, Any]:
    return {key: part for key, part in parts.items() if part}
