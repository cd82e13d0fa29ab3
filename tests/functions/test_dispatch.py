import subprocess
import sys
from importlib import import_module

import pytest

from functions.evaluation import evaluate
from tfkeys.engines import parse_engine
from tfkeys.functions.dispatch import FAMILIES, exists
from tfkeys.functions.signature import FUNCTIONS
from tfkeys.values.errors import EvalError
from tfkeys.values.provenance import CauseKind
from tools.differential.describe import describe


def test_the_index_lists_exactly_the_declared_functions():
    for family in FAMILIES:
        import_module(f"tfkeys.functions.{family}")
    assert sorted(" ".join(FAMILIES.values()).split()) == sorted(FUNCTIONS)


def test_common_functions_load_no_heavy_library():
    program = (
        "import sys; from tfkeys.engines import parse_engine; from tfkeys.functions.dispatch import exists\n"
        "for name in 'lookup merge length concat toset coalesce format join jsonencode replace file'.split():\n"
        "    assert exists(name, parse_engine('terraform-1.15'))\n"
        "print(*sorted({'re2', 'regex', 'yaml', 'hashlib', 'datetime', 'ipaddress'} & sys.modules.keys()))"
    )
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    # On Python 3.10 the parser itself needs regex.
    assert loaded == (["regex"] if sys.version_info < (3, 11) else [])


@pytest.mark.parametrize(
    ("name", "without", "having"),
    [
        ("startswith", "terraform-1.2", "terraform-1.3"),
        ("strcontains", "terraform-1.4", "terraform-1.5"),
        ("templatestring", "terraform-1.8", "tofu-1.7"),
        ("cidrcontains", "terraform-1.15", "tofu-1.7"),
        ("convert", "tofu-1.11", "terraform-1.15"),
        ("list", "terraform-0.15", "terraform-0.14"),
        ("core::max", "terraform-1.7", "terraform-1.8"),
    ],
)
def test_a_function_exists_only_in_its_releases(name, without, having):
    assert not exists(name, parse_engine(without))
    assert exists(name, parse_engine(having))


def test_the_constructors_of_old_releases():
    assert describe(evaluate('list("a", 1)', engine="terraform-0.13")) == 'list(string)["a", "1"]'
    assert describe(evaluate('map("a", 1)', engine="terraform-0.13")) == "map(number){'a' = 1}"


def test_lookup_once_marked_its_result_for_any_secret_in_the_map():
    text = 'lookup({ a = "x", b = sensitive("y") }, "a")'
    assert describe(evaluate(text, engine="terraform-0.15.3")) == 'sensitive("x")'
    assert describe(evaluate(text, engine="terraform-0.15.4")) == '"x"'


@pytest.mark.parametrize("text", ["upper()", 'upper("a", "b")', "upper(null)", "upper([])"])
def test_arguments_are_checked(text):
    with pytest.raises(EvalError):
        evaluate(text)


def test_a_provider_function_is_unknown_only_on_an_unknown_argument():
    assert evaluate('provider::aws::arn_parse("a")').data.cause.kind is CauseKind.UNSUPPORTED
    assert evaluate("provider::aws::arn_parse([id])").is_unknown


def test_a_function_that_we_do_not_know_is_opaque_only_in_a_release_that_we_do_not_know():
    assert evaluate("from_the_future(id)", engine="terraform-1.18").is_opaque
    with pytest.raises(EvalError, match="there is no function from_the_future"):
        evaluate("from_the_future(id)")


def test_an_impure_function_is_the_origin_of_its_unknown():
    assert evaluate("upper(uuid())").data.cause.origin.kind is CauseKind.IMPURE


@pytest.mark.parametrize(
    "call",
    ["tonumber(S)", "lookup({}, S)", "regex(S, S)", "jsondecode(S)", "yamldecode(S)", "cidrhost(S, 1)", "format(S)"],
)
def test_errors_never_quote_a_value(call):
    with pytest.raises(EvalError) as raised:
        evaluate(call.replace("S", '"[hunter2 %z"'))
    assert "hunter2" not in str(raised.value)
