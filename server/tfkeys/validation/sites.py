"""Checks every `for_each`, `count` and `enabled` of a root: first as `terraform validate` would, then as the plan
would.

The code calls such an argument a "site", whether it is of a block or of a dynamic block.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.addresses import Address, Key
from tfkeys.evaluation.bodies import BlockBody
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.modules import all_modules, scopes_of
from tfkeys.evaluation.scopes import Module, PlanContext, Scope, Unavailable, called_module
from tfkeys.evaluation.verdicts import SiteKind, Verdict, judge, judge_case
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.validation.scopes import has_other_releases, own_validation
from tfkeys.values.cases import leaves
from tfkeys.values.errors import LimitError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.value import Value

_MAX_DYNAMIC_BLOCKS = 200_000


class Site(NamedTuple):
    """One `for_each`, `count` or `enabled` in one module instance, with its value and whether Terraform accepts it."""

    scope: Scope
    address: Address
    kind: SiteKind
    attribute: Attribute
    value: Value
    verdict: Verdict
    # For a dynamic block: the resource's instance, and the opaque input that decides whether it is reached.
    key: Key = None
    conditional_on: Cause | None = None


class ModuleSites(NamedTuple):
    module: Module
    # Those that fail already in validation, where no variable has a value.
    validated: tuple[Site, ...]
    # Only those that fail or are undecided. A site in a module instance that may not exist is conditional on that.
    planned: tuple[Site, ...]
    checked: int
    unavailable: tuple[tuple[Address, Unavailable], ...]


class UndecidedSite(NamedTuple):
    """A `for_each` or `count` that tfkeys could not check, because it depends on a value that tfkeys lacks."""

    module: Module
    address: Address
    attribute: Attribute
    cause: Cause


def undecided_sites(plan: PlanContext) -> list[UndecidedSite]:
    """Return each `for_each` or `count` that tfkeys could not check, once for each place in the code.

    One that fails only for some values is listed here as well as among the errors.
    """
    found: dict[tuple[Module, Attribute], UndecidedSite] = {}
    for entry in survey(plan):
        for site in entry.planned:
            if cause := site.verdict.conditional_on or site.conditional_on:
                found[entry.module, site.attribute] = UndecidedSite(entry.module, site.address, site.attribute, cause)
    return list(found.values())


@memoised
def survey(plan: PlanContext) -> tuple[ModuleSites, ...]:
    """Check every `for_each`, `count` and `enabled` in a plan, and return the results module by module."""
    return tuple([_module_sites(module) for module in all_modules(plan.root.module)])


@memoised
def _module_sites(module: Module) -> ModuleSites:
    planned, checked = [], set()
    addresses = module.definitions.with_sites
    for scope, conditional_on in scopes_of(module):
        for address in addresses:
            for site in block_sites(scope, address):
                checked.add(site.attribute)
                if site.verdict.fault or site.verdict.conditional_on:
                    planned.append(site._replace(conditional_on=conditional_on) if conditional_on else site)
    called = [(call, called_module(module, call)) for call in module.definitions.calls]
    unavailable = tuple((call, why) for call, why in called if isinstance(why, Unavailable))
    return ModuleSites(module, validation_faults(module), tuple(planned), len(checked), unavailable)


@memoised
def validation_faults(module: Module) -> tuple[Site, ...]:
    """Return the `for_each` and `count` arguments of a module that already fail in `terraform validate`."""
    sites = _shared_validation(module.shared_scope)
    if not sites or (all(site.verdict.fails for site in sites) and not has_other_releases(module)):
        return sites
    return tuple([site for site in _validation_sites(own_validation(module)) if site.verdict.fails])


@memoised
def _shared_validation(scope: Scope) -> tuple[Site, ...]:
    """Return the `for_each` and `count` arguments that fail validation, or that read files and so differ from
    root to root.
    """
    return tuple(
        site
        for site in _validation_sites(scope)
        if site.verdict.fails
        or (site.verdict.conditional_on and site.verdict.conditional_on.kind is CauseKind.ENVIRONMENT)
    )


def _validation_sites(scope: Scope) -> Iterator[Site]:
    for address in scope.module.definitions.with_sites:
        yield from block_sites(scope, address)


@memoised
def block_sites(scope: Scope, address: Address) -> tuple[Site, ...]:
    """Check a block's own `for_each` or `count`, and those of its dynamic blocks, in one module instance."""
    block = scope.module.declared_block(address)
    expanded = expansion(scope, address)
    found: dict[object, Site] = {}
    # OpenTofu evaluates a provider's `for_each` before anything else, by other rules.
    if expanded.kind and expanded.attribute and block.type != "provider":
        found[None] = Site(scope, address, expanded.kind, expanded.attribute, expanded.value, expanded.verdict)
    if not _has_dynamic(block):
        return tuple(found.values())
    visited = 0
    for key, instance in expanded.instances.items():
        for attribute, value, verdict, conditional_on in _dynamic_sites(
            BlockBody.of(scope, address, key), instance.conditional_on
        ):
            visited += 1
            if visited > _MAX_DYNAMIC_BLOCKS:
                raise LimitError(f"{address} has more than {_MAX_DYNAMIC_BLOCKS:,} dynamic blocks")
            if block.type == "provider" and not scope.plan.is_validation:
                conditional_on = Cause(CauseKind.UNSUPPORTED, "whether the provider is used")
            outcome = (
                attribute,
                verdict.fault and verdict.fault.kind,
                bool(verdict.conditional_on),
                bool(conditional_on),
            )
            found.setdefault(
                outcome, Site(scope, address, SiteKind.DYNAMIC, attribute, value, verdict, key, conditional_on)
            )
    return tuple(found.values())


def judged_again(site: Site, plan: PlanContext) -> list[Site]:
    """Check the same `for_each` or `count` in another plan of the same code.

    The list is empty if that plan never reaches it.
    """
    scope = plan.scope_at(site.scope.path)
    if scope is None or not _exists(scope):
        return []
    span = site.attribute.place.span
    return [other for other in block_sites(scope, site.address) if other.attribute.place.span == span]


def _exists(scope: Scope) -> bool:
    parent = scope.parent
    return parent is None or (_exists(parent) and scope.key in expansion(parent, scope.module.call).instances)


def _has_dynamic(block: Block) -> bool:
    return any(inner.type == "dynamic" or _has_dynamic(inner) for inner in block.blocks)


def _dynamic_sites(
    body: BlockBody, conditional_on: Cause | None
) -> Iterator[tuple[Attribute, Value, Verdict, Cause | None]]:
    engine, validating = body.scope.plan.engine, body.scope.plan.is_validation
    for block in body.inner_blocks():
        if block.type != "dynamic":
            yield from _dynamic_sites(body.inner(block), conditional_on)
        elif attribute := block.attributes.get("for_each"):
            collection = body.collection_of(block)
            yield attribute, collection, judge(SiteKind.DYNAMIC, collection, engine, validating), conditional_on
            if _has_dynamic(block):
                for case in leaves(collection):
                    if not judge_case(SiteKind.DYNAMIC, case, engine, validating).fails:
                        inner_condition = conditional_on or (collection.data.cause if collection.is_opaque else None)
                        for content in body.contents(block, case):
                            yield from _dynamic_sites(content, inner_condition)
