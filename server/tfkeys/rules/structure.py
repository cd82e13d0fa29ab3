"""The rules on what `terraform init` and `terraform validate` reject: the language's structure and providers' schemas.

Most of their findings come from a `Violation`, which brings its own message. The messages here are for those that
depend on a value.
"""

from tfkeys.rules.descriptions import failing_instance, is_secret, path_text, raised, shown
from tfkeys.rules.rule import ERROR, Rule
from tfkeys.rules.values import ValueRule, did_you_mean
from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import ErrorKind

# Under `[rules]`, this name sets the level of all these rules at once.
FAMILY = "validate-errors"


class StructureRule(ValueRule):
    def __init__(self, code: str, summary: str, advice: str, *kinds: ErrorKind) -> None:
        super().__init__(code, summary, advice, *kinds)
        self.family = FAMILY


class ProviderSchemaRule(StructureRule):
    def describe(self, error: PlanError) -> str:
        path = () if is_secret(error) else raised(error).path
        where = f" (at `{error.attribute.name}{path_text(path)}`)" if path else ""
        return f"{failing_instance(error)} {error.detail}{where}"


class ProviderReferenceRule(StructureRule):
    def describe(self, error: PlanError) -> str:
        return f"{error.detail} {shown(error, raised(error).key)}{did_you_mean(error, quote=True)}"


class EphemeralValue(StructureRule):
    def last_step(self, error: PlanError) -> str:
        return "an ephemeral value is not allowed here"


# `validate` cannot find this one, since it reads no var file. So it is not in the family.
MISSING_VARIABLE = Rule(
    "missing-variable", ERROR, "One environment does not set a required variable that another sets.", can_baseline=True
)

RULES = (
    StructureRule(
        "invalid-structure",
        "A block or an argument is not one that the language allows, or is declared twice.",
        "Correct the block",
        ErrorKind.INVALID_STRUCTURE,
    ),
    StructureRule(
        "unknown-function",
        "An expression calls a function that does not exist.",
        "Correct the name",
        ErrorKind.UNKNOWN_FUNCTION,
    ),
    StructureRule(
        "unmet-version",
        "A version constraint rules out the engine, or conflicts with another constraint.",
        "Change the constraint",
        ErrorKind.UNMET_VERSION,
    ),
    ProviderReferenceRule(
        "provider-reference",
        "A resource or a module call does not get the provider configuration that it needs.",
        "Use a key that the provider's for_each has, or add this one to it",
        ErrorKind.PROVIDER_REFERENCE,
    ),
    StructureRule(
        "invalid-import",
        "An import block names something that is not declared, or has an id that cannot be one.",
        "Import to an instance that the configuration declares, with its id as a string",
        ErrorKind.INVALID_IMPORT,
    ),
    EphemeralValue(
        "ephemeral-value",
        "An ephemeral value is used where Terraform would have to store it.",
        "Use a write-only argument, or declare the module's variable or output with ephemeral = true",
        ErrorKind.MISPLACED_EPHEMERAL,
    ),
    ProviderSchemaRule(
        "provider-schema",
        "A block has a type, a name or a value that its provider's schema does not allow.",
        "Give the argument a value that the provider accepts",
        ErrorKind.REFUSED_BY_SCHEMA,
    ),
)
