"""The fix for one fragile input, with no failing caller at hand."""

from tfkeys.config.addresses import variable_address
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.variables import variable_value
from tfkeys.inputs.beside import named_elements, presence_flag
from tfkeys.inputs.beside.trial import CannotFix, settings_that_reach
from tfkeys.refactor.calls.additions import Additions
from tfkeys.refactor.editing import applied
from tfkeys.refactor.model import DISPLAY_ONLY, SAFE, Fix
from tfkeys.refactor.project import Project
from tfkeys.values.errors import LimitError
from tfkeys.values.types import SEQUENCES


def fix_input(plan: Plan, name: str, project: Project) -> Fix:
    """`plan` has the module as its root. Where there is no fix, the result is display-only and has a reason."""
    try:
        with plan.memo.budget():
            return _fix(plan, name, project)
    except (CannotFix, LimitError) as obstacle:
        return Fix(f"Add an input beside {name} that takes unknown values", DISPLAY_ONLY, reason=str(obstacle))


def _fix(plan: Plan, name: str, project: Project) -> Fix:
    old, module = variable_address(name), plan.root.module
    block = module.block(old)
    if block is None:
        raise CannotFix("the module has no such input")
    if where := project.why_read_only(block.anchor.path):
        raise CannotFix(f"it is {where}")
    value = variable_value(plan.root, old)
    is_list = value.kind in SEQUENCES and (value.kind == "tuple" or value.type.element.kind in ("string", "any"))
    if not is_list and value.kind not in ("string", "any"):
        raise CannotFix("only a list or set of strings, or a string that is tested for being set, can be given one")
    settings = list(settings_that_reach(plan, name))
    if not settings:
        raise CannotFix("no site was found that needs its value at plan time")
    method, additions = named_elements if is_list else presence_flag, Additions(project)
    new = method.add(plan, old, settings[0], additions)
    if module.block(new):
        raise CannotFix(f"the module has {new} already")
    texts = applied(additions.edits, project)
    if not texts or any(path.endswith(".json") for path in texts):
        raise CannotFix("its code cannot be rewritten as it stands")
    if where := next(filter(None, map(project.why_read_only, texts)), None):
        raise CannotFix(f"it is used {where}")
    after = plan.variant(setup=plan.setup._replace(sources=project.snapshot.edited(texts).sources))
    for others in settings:
        method.check(plan, after, old, new, others)
    return Fix(f"Add the input {new.name} beside {name}; no caller changes, and nothing moves", SAFE, texts)
