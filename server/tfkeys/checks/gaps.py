"""Collects the code that tfkeys could not analyse, such as modules not installed, for every command to report.

Each gap is a finding, so it has a place, and an ignore comment or a rule set to `off` accepts it. Its `gap` field gives
the cause and the cure.
"""

import os
import re
import shlex
from collections.abc import Iterator, Mapping

from tfkeys.checks.blame import own_place
from tfkeys.checks.model import Finding, Gap, Location, gap_note, locate, note
from tfkeys.checks.module_folders import as_missing_folder
from tfkeys.checks.units import faults_of
from tfkeys.config.addresses import InstanceAddress
from tfkeys.config.deployments import Deployment
from tfkeys.config.module_sources import terragrunt_request
from tfkeys.deployments.base import Base
from tfkeys.deployments.environments import deployment_of_unit
from tfkeys.deployments.repository.other_tools import tool_of, unanalysed_tools
from tfkeys.deployments.repository.search import pattern_rule
from tfkeys.deployments.settings import settings_for
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.unit_modules import unit_module
from tfkeys.evaluation.deployed.prior_revision import PriorRevision
from tfkeys.evaluation.deployed.unseen_calls import is_call_unchanged
from tfkeys.evaluation.moves import unavailable_calls
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import NotInstalled, Unavailable
from tfkeys.files.view import EncryptedFile, Files, UnreadableFile, from_files
from tfkeys.paths import lineage, shown
from tfkeys.rules.notes import MODULE_NOT_INSTALLED, NOT_ANALYSED, SYNTAX_ERROR, UNREADABLE_FILE
from tfkeys.syntax.outline import SourceFile
from tfkeys.terragrunt.sources import SourceKind
from tfkeys.terragrunt.units import Unit
from tfkeys.validation.sites import undecided_sites
from tfkeys.values.provenance import CauseKind

_ACCEPT = "To accept this, add a comment here: # tfkeys-ignore: not-analysed REASON"
# As Boilerplate, Cookiecutter and Jinja write one.
_PLACEHOLDER = re.compile(r"\{\{.*\}\}|\{%.*%\}")
_PAST_A_LIMIT = f"See the limits in the manual. {_ACCEPT}"


def gaps_of_root(snapshot: Snapshot, root: str, base: Base | None) -> Iterator[Finding]:
    """Yield a finding for each thing in a root that was not analysed in any deployment, such as an unreadable file."""
    files, units = snapshot.files, snapshot.asked.units
    for unit in (unit for unit in units.listed_under(root) if not units.root_of(unit)):
        name = deployment_of_unit(root, unit).name
        yield from (found._replace(environments=(name,)) for found in (_of_unit(unit, files), *faults_of(unit, files)))
    yield from (_unreadable(path, cause) for path, cause in snapshot.root(root).unreadable.items())
    for tool, path in tools_around(snapshot, root).items():
        cause = f"tfkeys does not read {tool}, and so judges each module without them"
        cure = "Give the inputs as environments in .tfkeys.toml, and add this file to exclude there."
        yield gap_note(NOT_ANALYSED, Gap(f"The inputs that {tool} give", cause, cure), Location(path))
    if not base:
        return
    for path, cause in base.unread.items():
        if base.roots_reading({path}, [root]):
            gap = Gap(f"The change to {shown(path)}", cause, "Fetch the whole revision, with its submodules.")
            yield gap_note(NOT_ANALYSED, gap, Location(path))


def tools_around(snapshot: Snapshot, root: str) -> Mapping[str, str]:
    """Return the tools that may deploy a root and that tfkeys does not analyse, each with one of its files."""
    return {**_tools_above(snapshot.files, root), **snapshot.asked.other_tools}


@from_files
def _tools_above(files: Files, root: str) -> Mapping[str, str]:
    paths = [os.path.join(folder, name) for folder in lineage(root) for name in files.names(folder) if tool_of(name)]
    if paths and (settings := settings_for(files, root)).exclude:
        is_excluded = pattern_rule(settings.folder, settings.exclude)
        paths = [path for path in paths if not is_excluded(path)]
    return unanalysed_tools(paths)


def gaps_of_deployment(
    snapshot: Snapshot, deployment: Deployment, plan: Plan, on_top: Plan | None, finds_missing_folders: bool
) -> Iterator[Finding]:
    """Yield a finding for each thing in one deployment that was not analysed, such as a module that is not installed.

    `on_top` is its plan on top of a base revision. With that, a call counts only if the change reaches it. With
    `finds_missing_folders`, a call whose local folder does not exist is an error.
    """
    files = snapshot.files
    for call, reason in unavailable_calls(plan).items():
        found = _of_call(plan, call, reason, files)
        if finds_missing_folders and (caller := plan.scope_at(call.module)):
            found = as_missing_folder(
                found, caller.module, caller.module.definitions.argument(call.block, "source"), files
            )
        yield found._replace(gap=None) if on_top and is_call_unchanged(on_top, call) else found
    for site in undecided_sites(plan):
        if site.cause.kind is CauseKind.LIMIT:
            where = locate(files, site.attribute.value_place.span)
            gap = Gap(f"This {site.attribute.name}", site.cause.message, _PAST_A_LIMIT)
            yield gap_note(NOT_ANALYSED, gap, where)._replace(blame=own_place(where, site.module, files))
    if unit := snapshot.unit_of(deployment):
        yield from _in_unit(unit, deployment.root, files)


def gaps_of_earlier_code(base: Base, deployment: Deployment, on_top: Plan, with_deleted: bool) -> Iterator[Finding]:
    """Yield a finding for each changed module that cannot be compared, because its code at the base revision is
    not available.
    """
    files, prior = base.current.files, on_top.prior
    cause = f"its module at {base.label} is not at hand"
    cure = f"Run `tfkeys get --base {shlex.quote(base.current.options.base or 'HEAD')}`."
    if (unit := base.current.unit_of(deployment)) and base.lacks_module_of(deployment):
        yield gap_note(
            MODULE_NOT_INSTALLED, Gap("The change to this unit", cause, cure), locate(files, unit.source_place.span)
        )
    if not isinstance(prior, PriorRevision):
        return
    unavailable = unavailable_calls(on_top)
    for call, reason in unavailable_calls(prior.plan).items():
        scope = on_top.scope_at(call.module)
        is_declared = scope is not None and scope.module.block(call.block) is not None
        if call not in unavailable and (is_declared or with_deleted):
            found = (
                _of_call(on_top, call, reason, files)
                if is_declared
                else _of_call(prior.plan, call, reason, base.snapshot.files)
            )
            gap = Gap(f"The change to {call}", cause, cure if isinstance(reason, NotInstalled) else reason.cure)
            yield found._replace(message=str(gap), gap=gap, missing_source="")


def past_the_budget(snapshot: Snapshot, root: str, cause: str) -> Finding:
    """Return the finding that says that a root was not analysed, because it exceeds one of tfkeys' limits."""
    where = Location(next(iter(snapshot.root(root).definitions.files), root))
    return gap_note(NOT_ANALYSED, Gap("This root", cause, _PAST_A_LIMIT), where)


def problems_in(file: SourceFile, files: Files) -> Iterator[Finding]:
    """Yield a finding for each thing that stops a file from being read in full, such as a syntax error or
    encryption.
    """
    name = os.path.basename(file.path)
    for problem in file.problems:
        where = locate(files, problem.span)
        if isinstance(problem, EncryptedFile):
            yield gap_note(NOT_ANALYSED, Gap(name, problem.message, "Run `git-crypt unlock`."), where)
        elif problem.skipped:
            yield gap_note(NOT_ANALYSED, Gap(f"Part of {name}", problem.message, _PAST_A_LIMIT), where)
        elif isinstance(problem, UnreadableFile):
            yield _unreadable(file.path, problem.message)
        elif name.endswith(".hcl") and _PLACEHOLDER.search(file.text):
            cause = "it is a template for another tool, and is not valid HCL until that fills it in"
            yield gap_note(NOT_ANALYSED, Gap(name, cause, "Add its folder to exclude in .tfkeys.toml."), where)
            return
        else:
            gap = Gap(f"Part of {name}", "it is not valid HCL", "Correct the syntax error.")
            yield note(SYNTAX_ERROR, f"Syntax error: {problem.message}.", where)._replace(gap=gap)


def _unreadable(path: str, cause: str) -> Finding:
    name = os.path.basename(path)
    gap = Gap(name, cause, "Make the file readable.")
    return note(UNREADABLE_FILE, f"Cannot read {name}: {cause}.", Location(path))._replace(gap=gap)


def _of_call(plan: Plan, call: InstanceAddress, reason: Unavailable, files: Files) -> Finding:
    scope = plan.scope_at(call.module)
    assert scope is not None
    where = locate(files, scope.module.declared_block(call.block).header_place.span)
    rule = MODULE_NOT_INSTALLED if isinstance(reason, NotInstalled) else NOT_ANALYSED
    return gap_note(rule, Gap(str(call), str(reason), reason.cure), where)._replace(
        blame=own_place(where, scope.module, files),
        address=str(call),
        block=str(call),
        missing_source=str(reason.request or "") if isinstance(reason, NotInstalled) else "",
    )


def _in_unit(unit: Unit, root: str, files: Files) -> Iterator[Finding]:
    """Yield a note for each part of an analysed Terragrunt unit that tfkeys could not read."""
    where, module = locate(files, unit.source_place.span), unit_module(files, unit, root)
    if unit.is_source_guessed:
        cause = f"its source depends on {unit.deciding[0].message}, and tfkeys followed only the one that is local"
        yield gap_note(NOT_ANALYSED, Gap("Part of this unit", cause, _cure_for(unit)), where)
    if unit.has_unread_include and not unit.faults:
        cause = "a file that it includes cannot be read"
        if unit.is_template:
            cause = "it is a template, and finds the file that it includes only where it is copied to"
        yield gap_note(NOT_ANALYSED, Gap("Part of this unit", cause, _cure_for(unit)), where)
    for code in module.unseen:
        yield gap_note(NOT_ANALYSED, Gap(code.subject, code.cause, _ACCEPT), locate(files, code.place.span))
    for file in module.in_subfolders:
        gap = Gap(f"The generated {file.name}", "it is not in the folder of the unit's module", _ACCEPT)
        yield gap_note(NOT_ANALYSED, gap, locate(files, file.place.span))
    for file in module.generated.values():
        yield from problems_in(file.code.file, files)
        if file.code.may_lack_declarations:
            gap = Gap(f"The generated {file.name}", f"its text depends on {file.code.omitted[0].lacks}", _ACCEPT)
            yield gap_note(NOT_ANALYSED, gap, locate(files, file.place.span))


def _cure_for(unit: Unit) -> str:
    names = " and ".join(unit.deciding_variables)
    return f"Set {names} in the env table of an environment in .tfkeys.toml." if names else _ACCEPT


def _of_unit(unit: Unit, files: Files) -> Finding:
    where = locate(files, unit.source_place.span)
    if unit.omission:
        return gap_note(NOT_ANALYSED, Gap("This part of the stack", *unit.omission), where)
    if unit.source.kind is SourceKind.NOT_INSTALLED:
        found = gap_note(
            MODULE_NOT_INSTALLED, Gap("This unit", "its module is not installed", "Run `tfkeys get`."), where
        )
        return found._replace(missing_source=unit.masked_source or str(terragrunt_request(unit.source.text)))
    if unit.source.kind is SourceKind.OPAQUE:
        return gap_note(
            NOT_ANALYSED,
            Gap("This unit", "its source cannot be worked out without running Terragrunt", _cure_for(unit)),
            where,
        )
    gap = Gap("This unit", "its source has no Terraform files, or is outside the repository", "Correct the source.")
    return gap_note(NOT_ANALYSED, gap, where)
