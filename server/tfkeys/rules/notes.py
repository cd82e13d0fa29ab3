"""The rules that are not about a failing expression: on files, modules, comments, assumed inputs and deployed
resources.
"""

from tfkeys.rules.rule import ERROR, HINT, INFORMATION, WARNING, Rule

FRAGILE_INPUT = Rule("fragile-input", HINT, "An input of a reusable module must be known at plan time.")
MODULE_NOT_INSTALLED = Rule(
    "module-not-installed", INFORMATION, "A module was not analysed, because it is not installed."
)
NOT_ANALYSED = Rule(
    "not-analysed", INFORMATION, "Something was left out, so the root may have errors that were not found."
)
SYNTAX_ERROR = Rule("syntax-error", ERROR, "A file is not valid HCL.", can_ignore=False)
UNREADABLE_FILE = Rule("unreadable-file", ERROR, "A file that Terraform needs cannot be read.", can_ignore=False)
UNUSED_IGNORE = Rule(
    "unused-ignore", WARNING, "An ignore comment silences nothing.", can_baseline=True, can_ignore=False
)

ASSUMED_INPUT = Rule(
    "assumed-input", INFORMATION, "A root fails with an input that tfkeys only assumed, so part of it was not checked."
)
RECREATED_INSTANCE = Rule(
    "recreated-instance", WARNING, "An edit would destroy an instance and create it again.", can_ignore=False
)
REPLACED_INSTANCE = Rule(
    "replaced-instance", WARNING, "An edit to an argument would replace a deployed resource.", can_ignore=False
)
UNDECLARED_INPUT = Rule(
    "undeclared-input", WARNING, "A var file sets a name that no variable declares.", can_ignore=False
)
REFUSED_MOVE = Rule("refused-move", ERROR, "Terraform refuses a moved or removed block.")
PREVENTED_DESTROY = Rule(
    "prevented-destroy", ERROR, "A change destroys or replaces an instance that has prevent_destroy."
)
REMOVED_PROVIDER = Rule(
    "removed-provider",
    ERROR,
    "A change removes a provider configuration that is still needed to destroy its resources.",
)

INVALID_UNIT = Rule("invalid-unit", ERROR, "Terragrunt refuses a unit, before it runs Terraform.", can_baseline=True)
MISSING_INPUT = Rule(
    "missing-input",
    ERROR,
    "A Terragrunt unit gives no value to a variable that its module requires.",
    can_baseline=True,
)

RULES = (
    INVALID_UNIT,
    MISSING_INPUT,
    FRAGILE_INPUT,
    MODULE_NOT_INSTALLED,
    NOT_ANALYSED,
    SYNTAX_ERROR,
    UNREADABLE_FILE,
    UNUSED_IGNORE,
    ASSUMED_INPUT,
    RECREATED_INSTANCE,
    REPLACED_INSTANCE,
    REFUSED_MOVE,
    PREVENTED_DESTROY,
    REMOVED_PROVIDER,
    UNDECLARED_INPUT,
)
