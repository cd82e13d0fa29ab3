"""Fixes an unknown ARN, email address or id by building it from its resource's arguments, which a plan knows.

    policy_arns = [aws_iam_policy.app.arn]

becomes `[local.app_policy_arn]`, with

    app_policy_arn = format("arn:%s:iam::%s:policy%s%s", partition, account_id, aws_iam_policy.app.path, ...name)

It relies on the format being exact for every input. Where a format has a precondition, such as that an EventBridge rule
is on the default bus, the resource's own block must show it: today's value of a variable or a local does not.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.edit.editor import Editor
from tfkeys.evaluation.computed import ComputedAttribute, computed_attribute
from tfkeys.evaluation.modules import some_scopes_of
from tfkeys.evaluation.provider_blocks import provider_block_of, provider_name
from tfkeys.providers.identifiers import ArgumentPart, formats_of
from tfkeys.providers.identifiers.model import Conversion, ProviderPart
from tfkeys.refactor.identifiers.contexts import context_expression, name_in_caller
from tfkeys.refactor.identifiers.reads import AttributeRead, NoDormantLookup, blocking_reads, respell
from tfkeys.refactor.model import DoesNotApply, Proposal
from tfkeys.refactor.project import Project
from tfkeys.semantics.building import attribute, call, text
from tfkeys.semantics.claims import Claim
from tfkeys.semantics.forms import (
    Access,
    Constant,
    Expr,
    Reference,
    Text,
    key_name,
    meaning,
    shown,
    substituted,
)
from tfkeys.semantics.references import Codebase, attribute_at
from tfkeys.validation.sites import Site
from tfkeys.values.value import HAS_MARKS, HAS_UNKNOWN

ACTION = "Build the identifier from its name"
_COMMENT = "The same as {}, but known at plan time."
# A longer string is written with format(), which can take a line for each part.
_MAX_TEMPLATE = 90


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose building an unknown ARN, email address or id from its resource's arguments, which a plan knows."""
    origin = site.verdict.fault.cause.origin if site.verdict.fault and site.verdict.fault.cause else None
    first = computed_attribute(site.scope.plan, origin) if origin else None
    if first is None or not first.parts:
        return
    reads = blocking_reads(site, project)
    attributes = [
        ComputedAttribute(found.read.resource.scope, found.read.address, found.read.attribute) for found in reads
    ]
    # An attribute that only repeats an argument has a rewrite of its own.
    if not all(computed.parts for computed in attributes) or all(len(computed.parts) == 1 for computed in attributes):
        return
    editor = Editor(project)
    claims: list[Claim] = [NoDormantLookup(found.read.resource) for found in reads]
    for found, computed in zip(reads, attributes, strict=True):
        built = _spelled(found, computed, editor, project)
        claims.append(FormatApplies(computed))
        if len(computed.parts) == 1:
            editor.replace(found.expr, built)
        else:
            respell(found, built, _COMMENT, editor)
    names = ", ".join(dict.fromkeys(f"{computed.address}.{computed.name}" for computed in attributes))
    details = (
        f"The value of {names} follows from what is configured. What uses it no longer sees a change when the resource "
        "is replaced under the same name, so an attachment that the replacement removes returns only in the next apply."
    )
    yield Proposal(
        f"Build the {attributes[0].name.replace('arn', 'ARN')} from its name",
        editor,
        claims,
        "hides a replacement",
        details,
    )


class FormatApplies(NamedTuple):
    """The claim that a format's preconditions hold for every input."""

    computed: ComputedAttribute

    def doubt(self, codebase: Codebase) -> str | None:
        scope, address, name = self.computed
        exact = self.computed.format
        if exact:
            for argument_name, pattern in exact.requires.items():
                inherited = [found.parts[0] for found in formats_of(address.type, argument_name)]
                argument = attribute_at(scope, address, argument_name)
                if argument is None and inherited and isinstance(inherited[0], ProviderPart):
                    argument = _setting_of(inherited[0], self.computed)
                # An argument that is left out has a fixed default, unless it comes from the provider's settings.
                if not (_always_matches(argument, pattern) if argument else not inherited):
                    return (
                        f"The {name} of {address} has another format for some values of {argument_name}, "
                        "and the code does not rule those out."
                    )
        return None


def _spelled(found: AttributeRead, computed: ComputedAttribute, editor: Editor, project: Project) -> Expr:
    place, owner = found.expr.where, computed.scope
    provider, near = provider_name(computed.block), computed.address
    if found.is_output:
        if owner.parent is not place.scope:
            raise DoesNotApply
        provider, near = name_in_caller(owner.module, provider), owner.module.call
    pieces: list[str | Expr] = []
    for part in computed.parts:
        if isinstance(part, str):
            pieces.append(part)
            continue
        if isinstance(part, ArgumentPart):
            planned = computed.planned(part.name)
            if planned.flags & (HAS_UNKNOWN | HAS_MARKS):
                raise DoesNotApply
            value: Expr = attribute(found.expr.owner, _output_for(found, part.name) if found.is_output else part.name)
        else:
            value = context_expression(part, place.scope, provider, near, editor, project)
        pieces.append(_converted(value, part, computed))
    return _joined(pieces)


def _converted(value: Expr, part: ArgumentPart | ProviderPart, computed: ComputedAttribute) -> Expr:
    """Wrap a value in the conversion that an ARN or id applies to it, such as lower case, unless it is known to
    need none.
    """
    if isinstance(part, ArgumentPart):
        written = attribute_at(computed.scope, computed.address, part.name)
    else:
        written = _setting_of(part, computed)
    conversion = part.conversion
    if conversion is None or (written and all(conversion.of(sample) == sample for sample in _samples(written))):
        return value
    slash, colon = Constant("/"), Constant(":")
    return {
        Conversion.DOMAIN: call("join", Constant("."), call("reverse", call("split", colon, value))),
        Conversion.LAST_STEP: call("basename", value),
        Conversion.UNROOTED: call("trimprefix", value, slash),
        Conversion.AFTER_COLON: call("regex", Constant("[^:]+$"), value),
        Conversion.LOWER: call("lower", value),
    }[conversion]


def _setting_of(context: ProviderPart, computed: ComputedAttribute) -> Expr | None:
    """Return the argument of the resource's `provider` block, such as `region`, that gives a part of its identifier."""
    provider = provider_block_of(computed.scope.module, computed.address)
    return attribute_at(some_scopes_of(provider[0])[0], provider[1], context.setting) if provider else None


def _always_matches(argument: Expr, pattern: str) -> bool:
    return all(re.fullmatch(pattern, sample) for sample in _samples(argument))


def _samples(argument: Expr) -> list[str]:
    """Return sample texts that an argument could have, with awkward fillers in place of each part that is not
    literal.
    """
    parts = argument.parts if isinstance(argument, Text) else [argument]
    return ["".join(key_name(part) or filler for part in parts) for filler in ("", "x", "/A:b/")]


def _output_for(found: AttributeRead, argument: str) -> str:
    """Return the name of a module output that gives this argument of the same resource as `found`.

    Raises DoesNotApply.
    """
    scope, name = found.read.resource.scope, found.read.attribute
    outputs = {
        address.name: attribute_at(scope, address, "value")
        for address in scope.module.definitions.of_kind(AddressKind.OUTPUT)
    }
    returned = outputs[found.name]
    assert returned is not None
    wanted = meaning(substituted(returned, [(Constant(name), Constant(argument))]))
    for other, value in outputs.items():
        if value and other != found.name and meaning(value) == wanted:
            return other
    raise DoesNotApply


def _joined(pieces: Sequence[str | Expr]) -> Expr:
    values = [piece for piece in pieces if isinstance(piece, Expr)]
    length = sum(len(piece if isinstance(piece, str) else shown(piece)) + 3 for piece in pieces)
    if length <= _MAX_TEMPLATE and all(isinstance(value, Access | Reference) for value in values):
        return text(pieces)
    return call("format", Constant("".join(piece if isinstance(piece, str) else "%s" for piece in pieces)), *values)
