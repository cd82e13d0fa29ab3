import json

import pytest

from tfkeys.syntax.files import parse_file
from tfkeys.syntax.secrets import without_secrets

ONE_LINE = json.dumps(
    {
        "variable": {"token": {"sensitive": True, "default": "hunter2"}},
        "provider": {"x": {"password": "hunter2"}},
        "locals": {"a": '${sensitive("hunter2")}'},
        "resource": {"terraform_data": {"a": {"count": "${length(uuid())}"}}},
    }
)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("prod.vars", 'token = "hunter2'),
        ("prod.hcl", "token = [\n  hunter2 x\n]\n"),
        ("prod.json", '{"token": "hunter2",}'),
        ("a.tfvars", "token = <<E\nhunter2 = x\n"),
        ("a.tfvars", "hunter2\n"),
        ("a.tf", 'variable "a" {\n  default = {\n    key = "hunter2\n  }\n}\n'),
        ("a.tf", 'variable "a" {\n  default = <<E\nhunter2 ${ ) }\nE\n}\n'),
        ("a.tf", 'variable "a" {\n  default = <<E\nx\nhunter2\n}\n'),
        ("a.tf", 'variable a {\n  default = [\n"x"\n"hunter2"\n]\n}\n'),
        ("a.tf", 'variable "a" { default = "hunter2" }\n'),
        ("a.tf", 'variable "a" default = "hunter2" }\n'),
        ("a.tf", 'locals {\n  a = sensitive({\n    key = "hunter2"\n  })\n}\n'),
        ("a.tf", 'locals {\n  a = sensitive({\n    key = "hunter2" "\n  })\n}\n'),
        ("a.tf.json", ONE_LINE),
        ("a.tf.json", ONE_LINE[:-1]),
        ("a.tf.json", '{"locals": {"a": 1}, "variable": {"token": "hunter2"}}'),
    ],
)
def test_a_secret_is_hidden_and_nothing_moves(name, text):
    problems = parse_file(name, text).problems
    hidden = without_secrets(name, text, problems[0].span.start if problems else 0)
    assert "hunter" not in hidden
    assert list(map(len, hidden.split("\n"))) == list(map(len, text.split("\n")))


def test_what_helps_to_find_the_fault_stays():
    assert without_secrets("a.vars", 'token = "abc\n', 8) == 'token = "***\n'
    code = 'locals {\n  a = ["open", sensitive("abc"), sensitive(var.b)]\n}\n'
    assert without_secrets("a.tf", code, 0) == code.replace("abc", "***")
    assert '"count": "${length(uuid())}"' in without_secrets("a.tf.json", ONE_LINE, ONE_LINE.index("uuid"))
