"""Finds a built-in function by its name, and calls it."""

from collections.abc import Sequence
from functools import lru_cache
from importlib import import_module

from tfkeys.engines import Behaviour, Engine
from tfkeys.functions.context import Context
from tfkeys.functions.signature import FUNCTIONS, Function
from tfkeys.functions.traits import Trait
from tfkeys.functions.wrapper import apply
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.marks import deep_marks
from tfkeys.values.provenance import CauseKind
from tfkeys.values.types import ANY
from tfkeys.values.unresolved import blocked
from tfkeys.values.value import Value, opaque

# A family is imported when one of its functions is first called, since start-up is most of a small check.
FAMILIES = {
    "choices": "alltrue anytrue coalesce coalescelist contains index one",
    "conversions": "tobool tolist tomap tonumber toset tostring",
    "csv_text": "csvdecode",
    "encodings": "base64decode base64encode base64gunzip base64gzip textdecodebase64 textencodebase64 urldecode "
    "urlencode",
    "files": "abspath basename dirname file filebase64 fileexists fileset pathexpand",
    "formatting": "format formatlist",
    "hashes": "base64sha256 base64sha512 filebase64sha256 filebase64sha512 filemd5 filesha1 filesha256 filesha512 "
    "md5 rsadecrypt sha1 sha256 sha512 uuidv5",
    "impure": "bcrypt plantimestamp timestamp uuid",
    "json_text": "jsondecode jsonencode",
    "mappings": "keys lookup map merge transpose values zipmap",
    "networks": "cidrcontains cidrhost cidrnetmask cidrsubnet cidrsubnets",
    "numeric": "abs ceil floor log max min parseint pow range signum sum",
    "patterns": "regex regexall replace",
    "secrecy": "ephemeralasnull issensitive nonsensitive sensitive",
    "sequences": "chunklist compact concat distinct element flatten length list matchkeys reverse slice sort",
    "sets": "setintersection setproduct setsubtract setunion",
    "strings": "chomp endswith indent join lower split startswith strcontains strrev substr title trim trimprefix "
    "trimspace trimsuffix upper",
    "templates": "templatefile templatestring",
    "times": "formatdate timeadd timecmp",
    "yaml_text": "yamldecode yamlencode",
}
_FAMILY_OF = {name: family for family, names in FAMILIES.items() for name in names.split()}
NAMES = frozenset(_FAMILY_OF)


def call(name: str, arguments: Sequence[Value], context: Context) -> Value:
    """Call the Terraform function of this name and return its result. Raises EvalError or LimitError."""
    if function := _find(name, context.engine):
        return apply(function, arguments, context)
    if name.startswith("provider::"):
        # Terraform calls a provider only with arguments that it has in full.
        result = opaque(ANY, context.origin(CauseKind.UNSUPPORTED, f"{name}(), which its provider computes"))
        return blocked(ANY, result, *arguments).marked(deep_marks(*arguments))
    return opaque(ANY, context.origin(CauseKind.UNSUPPORTED, f"{name}(), a function that tfkeys does not know"))


def exists(name: str, engine: Engine) -> bool:
    """Return whether this release of Terraform or OpenTofu has a built-in function of this name."""
    if name == "convert":
        return engine.has(Behaviour.CONVERT_FUNCTION)
    try:
        return _find(name, engine) is not None
    except EvalError:
        return False


def declaration_of(name: str) -> Function | None:
    """Return the declaration of a built-in function, on whichever engine has it. Return None for any other name."""
    name = name.removeprefix("core::")
    if name not in _FAMILY_OF:
        return None
    import_module(f"tfkeys.functions.{_FAMILY_OF[name]}")
    return FUNCTIONS[name][0]


@lru_cache(maxsize=1024)
def traits_of(name: str) -> Trait:
    """Return what a function is known to do with its arguments. A function that tfkeys does not know has no traits."""
    # The evaluator runs try() itself, so it has no declaration.
    if name.removeprefix("core::") == "try":
        return Trait.CHOOSES
    declared = declaration_of(name)
    return declared.traits if declared else Trait.NONE


@lru_cache(maxsize=1024)
def _find(name: str, engine: Engine) -> Function | None:
    if "::" in name and not engine.has(Behaviour.FUNCTION_NAMESPACES):
        raise EvalError(ErrorKind.UNAVAILABLE_FUNCTION, f"{engine} has no function namespaces")
    name = name.removeprefix("core::")
    if declaration_of(name) is None:
        return None
    function = next((function for function in FUNCTIONS[name] if engine.within(*function.releases)), None)
    if function is None:
        raise EvalError(ErrorKind.UNAVAILABLE_FUNCTION, f"{engine} has no function {name}")
    parameters = tuple([parameter.on(engine) for parameter in function.parameters])
    return function._replace(parameters=parameters, rest=function.rest and function.rest.on(engine))
