"""`tfkeys inputs`."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import Any

from tfkeys.cli.arguments import open_workspace, options_from
from tfkeys.cli.formats.json import dumps, position
from tfkeys.cli.formats.text import counted, place
from tfkeys.cli.terminal import Line, inert, show
from tfkeys.config.module import FILES
from tfkeys.inputs.fragility import FragileInput, Fragility, fragility_of
from tfkeys.inputs.needs import DEPENDS_ON, Need, Requirement, strongest
from tfkeys.planning.modules import all_modules
from tfkeys.planning.scopes import Plan
from tfkeys.values.errors import LimitError
from tfkeys.workspace.disk import InputError, shown
from tfkeys.workspace.fragile import downloader_of, module_plan
from tfkeys.workspace.workspace import Workspace

_SITES_IN_A_CELL = 3
_SITES_IN_A_LIST = 6


def run(arguments: Namespace) -> int:
    workspace = open_workspace([arguments.module], options_from(arguments))
    folder = workspace.folders[0]
    if downloader := downloader_of(folder):
        workspace.documents.areas.add(downloader)
    try:
        plan = module_plan(workspace, folder)
        if downloader and workspace.options.inputs:
            # The options are about the module's own variables, not those of the root that downloaded it.
            plan.inputs = next(iter(workspace.root(folder).plans.values())).inputs
        _require_readable(workspace, plan)
        found = _finished(plan, workspace)
    except LimitError as error:
        raise InputError(f"{shown(folder)} was not analysed: {error}") from None
    if arguments.format == "json":
        print(dumps(_document(found, plan)))
    elif arguments.format == "markdown":
        print(*map(inert, _markdown(found)), sep="\n")
    else:
        show(_text(found, plan))
    return 0


def _require_readable(workspace: Workspace, plan: Plan) -> None:
    """A list made from half a module would pass for a whole one."""
    top, documents = plan.root.module, workspace.documents
    if not top.definitions.get(FILES):
        raise InputError(f"no Terraform files in {shown(top.folder)} itself: name one module's folder")
    for path in (path for module in all_modules(top) for path in module.definitions.get(FILES)):
        if (file := documents.parsed(path)) and file.problems:
            line = documents.lines(path).position(file.problems[0].span.start)[0] + 1
            raise InputError(f"{shown(path)}:{line}: {file.problems[0].message}")


def _finished(plan: Plan, workspace: Workspace) -> Fragility:
    steps = fragility_of(plan, workspace.documents)
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        found: Fragility = stop.value
        return found


def _text(found: Fragility, plan: Plan) -> Iterator[Line]:
    for fragile in found.inputs:
        yield [(fragile.variable, "bold"), (f"  {place(fragile.declared)}" if fragile.declared else "", "dim")]
        for position_, need in enumerate(fragile.needs):
            yield [(f"  {need.sentence}", "cyan" if need.requirement.is_about_secrecy else "yellow")]
            if position_ and need.places == fragile.needs[position_ - 1].places and len(need.places) > 1:
                yield [("    at the same sites", "")]
                continue
            for site in need.places[:_SITES_IN_A_LIST]:
                when = f", when {site.when}" if site.when else ""
                yield [(f"    {site.argument} of {site.address}{when}", ""), (f"  {place(site.location)}", "dim")]
            if need.places[_SITES_IN_A_LIST:]:
                yield [(f"    and {len(need.places) - _SITES_IN_A_LIST} more, which --format json lists", "")]
        yield ()
    yield from ([(note, "blue")] for note in found.not_analysed)
    variables = [fragile for fragile in found.inputs if fragile.variable != DEPENDS_ON]
    verdict = "breaks it" if len(variables) < len(found.inputs) else "broke no site"
    yield [
        (f"{len(variables)} of {counted(found.variables, 'input')} fragile; a caller's depends_on {verdict}", "bold")
    ]
    yield [(f"{counted(found.sites, 'site')} tried as {plan.engine}", "")]


def _document(found: Fragility, plan: Plan) -> dict[str, Any]:
    return {
        "module": shown(plan.root.module.folder),
        "engine": str(plan.engine),
        "inputs": [
            {
                "variable": fragile.variable,
                "summary": fragile.summary,
                "declared": fragile.declared and position(fragile.declared),
                "needs": [_need(need) for need in fragile.needs],
            }
            for fragile in found.inputs
        ],
        "not_analysed": found.not_analysed,
        "summary": {"variables": found.variables, "sites": found.sites},
    }


def _need(need: Need) -> dict[str, Any]:
    sites = [
        {"address": site.address, "argument": site.argument, **position(site.location), "when": site.when or None}
        for site in need.places
    ]
    return {"path": need.path, "need": need.requirement.value, "message": need.sentence, "sites": sites}


def _markdown(found: Fragility) -> Iterator[str]:
    """No paths or line numbers, so that a README changes only when the facts do."""
    variables = [fragile for fragile in found.inputs if fragile.variable != DEPENDS_ON]
    if variables:
        yield "| Input | Must be known at plan time | Must not be sensitive | Used by |"
        yield "|---|---|---|---|"
    else:
        yield "No input was found that must be known at plan time."
    for fragile in variables:
        needs = strongest(fragile.needs)
        known, secret = ([it for it in needs if it.requirement.is_about_secrecy == wanted] for wanted in (False, True))
        yield f"| `{_cell(fragile.variable)}` | {_subjects(known)} | {_subjects(secret)} | {_users(fragile)} |"
    for fragile in found.inputs:
        if fragile.needs[0].requirement is Requirement.NO_DEPENDS_ON:
            yield ""
            yield f"Do not call this module with `depends_on`: it defers a data source needed by {_users(fragile)}."
    for note in found.not_analysed:
        yield from ("", f"`{_cell(note)}`")


def _subjects(needs: Sequence[Need]) -> str:
    return "<br>".join(need._replace(path=_cell(need.path.removeprefix("var."))).subject("`") for need in needs)


def _users(fragile: FragileInput) -> str:
    addresses = list(dict.fromkeys(site.address for need in fragile.needs for site in need.places))
    listed = ", ".join(f"`{_cell(address)}`" for address in addresses[:_SITES_IN_A_CELL])
    return listed + (f" and {len(addresses) - _SITES_IN_A_CELL} more" if len(addresses) > _SITES_IN_A_CELL else "")


def _cell(text: str) -> str:
    return text.replace("`", "'").replace("|", "\\|")
