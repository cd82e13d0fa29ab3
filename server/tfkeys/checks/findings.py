"""A plan's judged sites, as findings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfkeys.checks import wording
from tfkeys.checks.model import ERROR, INFORMATION, WARNING, Coverage, Finding, Location, Step, Texts, locate
from tfkeys.checks.ordering import heads
from tfkeys.config.addresses import with_key
from tfkeys.planning.memo import memoised
from tfkeys.planning.modules import some_scopes_of
from tfkeys.planning.scopes import Module, Plan
from tfkeys.planning.sites import ModuleSites, Site, survey
from tfkeys.planning.verdicts import Fault
from tfkeys.syntax.places import Place
from tfkeys.syntax.references import dotted_names, free_references
from tfkeys.values.provenance import Cause, CauseKind

# An opaque value of these kinds is a gap in what we know, not an input, so it is no reason to warn.
_GAPS = (CauseKind.FAILED, CauseKind.UNSUPPORTED, CauseKind.LIMIT, CauseKind.NOT_INSTALLED)
_MAX_STEPS = 40


class Failure(NamedTuple):
    module: Module
    site: Site
    fault: Fault
    # None for an error.
    conditional_on: Cause | None

    @property
    def block(self) -> str:
        return self.module.prefix + ("import" if self.site.address.startswith("import.") else self.site.address)


def failures_of(surveyed: Sequence[ModuleSites]) -> list[Failure]:
    """One for each site and rule in each module, whatever its instances; the surest of them."""
    found: dict[object, Failure] = {}
    for entry in surveyed:
        for site in (*entry.validated, *entry.planned):
            fault, conditional_on = site.verdict.fault, site.verdict.conditional_on or site.conditional_on
            if fault is None:
                continue
            if conditional_on and conditional_on.kind in _GAPS and not _is_inside_failed_block(site):
                continue
            key = entry.module, site.attribute
            if key not in found or (found[key].conditional_on and not conditional_on):
                found[key] = Failure(entry.module, site, fault, conditional_on)
            elif found[key].site.scope.plan.validating and found[key].fault.code == fault.code and not conditional_on:
                # The plan knows more of the value than validation does.
                found[key] = Failure(entry.module, site, fault, None)
    return list(found.values())


def _is_inside_failed_block(site: Site) -> bool:
    return site.verdict.fails and site.conditional_on is not None and site.conditional_on.kind is CauseKind.FAILED


@memoised
def _ordered(plan: Plan) -> tuple[tuple[Failure, ...], dict[int, Failure]]:
    """The failures, and by position the one that each waits behind."""
    surveyed = survey(plan)
    failures = failures_of(surveyed)
    invalid: set[object] = {(entry.module, site.attribute) for entry in surveyed for site in entry.validated}
    return tuple(failures), _behind(failures, invalid)


def findings_of(plan: Plan, texts: Texts) -> tuple[list[Finding], Coverage]:
    surveyed = survey(plan)
    failures, behind = _ordered(plan)
    findings = []
    for position, failure in enumerate(failures):
        head = behind.get(position)
        if failure.conditional_on and failure.conditional_on.kind in _GAPS:
            if head is None:
                continue
            failure = failure._replace(conditional_on=None)
        finding = _finding(failure, texts)
        findings.append(
            finding._replace(behind=locate(texts, head.site.attribute.value_place.span)) if head else finding
        )
    reported = {(failure.module, failure.site.attribute) for failure in failures}
    undecided = {
        (entry.module, site.attribute): cause
        for entry in surveyed
        for site in entry.planned
        if (entry.module, site.attribute) not in reported
        and (cause := site.verdict.conditional_on or site.conditional_on)
    }
    for (module, attribute), cause in undecided.items():
        if cause.kind is CauseKind.LIMIT:
            message = f"this {attribute.name} was not analysed: {cause.message}"
            findings.append(_note("not-analysed", message, module, attribute.value_place, texts))
    findings += _unavailable(surveyed, texts)
    coverage = Coverage(
        sum(entry.checked for entry in surveyed),
        Counter(cause.kind.value for cause in undecided.values()),
        sum(len(entry.unavailable) for entry in surveyed),
    )
    return findings, coverage


def _behind(failures: Sequence[Failure], invalid: set[object]) -> dict[int, Failure]:
    errors = [failure for failure in failures if failure.conditional_on is None]
    # Validation comes first. If it fails, nothing is planned.
    first = [failure for failure in errors if (failure.module, failure.site.attribute) in invalid] or errors
    reached = {(failure.module, failure.site.attribute) for failure in first}
    by_vertex = {(failure.module, failure.site.address): failure for failure in reversed(first)}
    waiting = [f for f in failures if f.conditional_on and f.conditional_on.kind in _GAPS] if first is errors else []
    head_of = heads([(failure.module, failure.site.address) for failure in (*first, *waiting)])
    leader = next((failure for vertex, failure in reversed(by_vertex.items()) if vertex not in head_of), None)
    behind = {}
    for position, failure in enumerate(failures):
        vertex = failure.module, failure.site.address
        if vertex in head_of:
            head = by_vertex.get(head_of[vertex])
        elif (failure.module, failure.site.attribute) in reached:
            head = None
        else:
            head = leader if first is not errors else by_vertex.get(vertex) if failure in waiting else None
        if head:
            behind[position] = head
    return behind


def _finding(failure: Failure, texts: Texts) -> Finding:
    module, site, fault, conditional_on = failure
    attribute = site.attribute
    where = locate(texts, attribute.value_place.span)
    chain = fault.cause.chain() if fault.cause else []
    own = [step.place for step in chain if step.place and not texts.is_downloaded(step.place.anchor.path)]
    if not texts.is_downloaded(where.path):
        # The first line of a long expression may be a lone bracket, which is too small to see.
        blame = locate(texts, attribute.place.span) if "\n" in attribute.text else where
    elif own and own[-1].anchor.path:
        blame = locate(texts, own[-1].span)
    else:
        blame = _own_call(module, texts, _inputs_of(site)) or where
    if len(chain) > _MAX_STEPS:
        chain = chain[: _MAX_STEPS // 2] + chain[-_MAX_STEPS // 2 :]
    steps = [
        Step(locate(texts, step.place.span) if step.place and step.place.anchor.path else where, step.message)
        for step in chain
    ]
    message = wording.headline(site, fault, failure.block)
    prefix = module.prefix if site.scope.plan.validating else site.scope.prefix
    return Finding(
        code=fault.code,
        severity=WARNING if conditional_on else ERROR,
        message=f"{wording.condition(conditional_on)}, {message}" if conditional_on else message,
        site=where,
        blame=blame,
        address=prefix + with_key(failure.block.removeprefix(module.prefix), site.key),
        block=failure.block,
        trace=tuple(dict.fromkeys([*steps, Step(where, wording.last_step(site, fault))])),
        root=module.plan.root.module.folder,
        judged=site if not site.scope.plan.validating else site._replace(scope=some_scopes_of(module)[0]),
    )


def _inputs_of(site: Site) -> list[str]:
    references = map(dotted_names, free_references(site.attribute.tree))
    return [names[1] for names in references if names[0] == "var" and len(names) > 1]


def _own_call(module: Module, texts: Texts, arguments: Sequence[str] = ()) -> Location | None:
    """The call, in the user's own files, that leads to a downloaded module."""
    for inner in module.lineage():
        call = inner.call_block
        if call and not texts.is_downloaded(call.anchor.path):
            passed = [call.attributes[name] for name in arguments if name in call.attributes]
            return locate(texts, (passed[0].name_place if passed else call.header_place).span)
    return None


def _note(code: str, message: str, module: Module, place: Place, texts: Texts) -> Finding:
    where = locate(texts, place.span)
    blame = (_own_call(module, texts) if texts.is_downloaded(where.path) else None) or where
    return Finding(code, INFORMATION, message, where, blame, root=module.plan.root.module.folder)


def _unavailable(surveyed: Sequence[ModuleSites], texts: Texts) -> Iterator[Finding]:
    for entry in surveyed:
        module = entry.module
        for call, why in entry.unavailable:
            block = module.block(call)
            assert block is not None
            address = module.prefix + call
            message = f"{address} was not analysed: {why}"
            if why.installable:
                message += f"; run `{module.plan.engine.product} init`"
            code = "module-not-installed" if why.installable else "not-analysed"
            yield _note(code, message, module, block.header_place, texts)._replace(address=address, block=address)
