"""Source text in reports and patches."""

import subprocess

import pytest

from tfkeys.cli.patches import print_patch

SECRET = 'variable "token" {\n  sensitive = true\n  default   = "hunter2"\n}\n'


@pytest.mark.parametrize(
    ("fixture", "arguments"),
    [
        ('variable "a" {}\n-- prod.vars --\na = "hunter2\n', ["--var-file", "prod.vars"]),
        ('variable "a" {\n  sensitive = true\n  default = {\n    key = "hunter2" x\n  }\n}\n', []),
        (
            '-- a.tf.json --\n{"variable": {"a": {"default": "hunter2"}}, "resource": {"terraform_data": {"b": {"count": -1}}}}',
            [],
        ),
    ],
)
def test_an_excerpt_shows_no_secret(project, fixture, arguments):
    result = project.write(fixture).run("check", *arguments)
    assert (result.status, "*******" in result.out, "hunter2" in result.out + result.err) == (1, True, False)


def test_an_argument_that_its_module_calls_sensitive_keeps_its_name(project):
    module = '-- m/main.tf --\nvariable "pin" {\n  type      = number\n  sensitive = true\n}\n'
    result = project.write('module "m" {\n  source = "./m"\n  pin    = "hunter2"\n}\n' + module).run("check")
    assert '3 |   pin    = "*******"\n' in result.out


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (SECRET + "locals { a = 1 }\n# The end.\n", []),
        ('# Ours.\nlocals { a = 1 }\n\nlocals { b = sensitive("hunter2") }\n', []),
        ('locals {\n  a = 1\n  b = sensitive("hunter2")\n}\n', ["--unidiff-zero"]),
        ("# caf\udce9\nlocals { a = 1 }", []),
    ],
)
def test_a_patch_applies_and_its_context_holds_no_secret(tmp_path, monkeypatch, capsysbinary, text, flags):
    monkeypatch.chdir(tmp_path)
    file, new = tmp_path / "main.tf", text.replace("a = 1", "a = 2")
    file.write_bytes(text.encode(errors="surrogateescape"))
    print_patch({str(file): (text, new), str(tmp_path / "moved.tf"): (None, "moved {}\n")})
    patch, said = capsysbinary.readouterr()
    assert (b"hunter2" in patch, b"--unidiff-zero" in said) == (False, bool(flags))
    subprocess.run(["git", "apply", *flags], input=patch, check=True)
    assert (file.read_bytes().decode(errors="surrogateescape"), (tmp_path / "moved.tf").exists()) == (new, True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("prod.tfvars", 'token = "hunter2"\nregion = "eu"\na = 1\n'),
        ("tests/it.tftest.hcl", 'variables {\n  token = "hunter2"\n  region = "eu"\n  a = 1\n}\n'),
        ("override.tf", 'variable "token" { default = "hunter2" }\nlocals { region = "eu" }\nlocals { a = 1 }\n'),
    ],
)
def test_a_patchs_context_holds_no_value_that_another_file_calls_sensitive(project, capsys, name, text):
    project.write(f'variable "token" {{\n  sensitive = true\n}}\n-- {name} --\n{text}')
    print_patch({str(project.folder / name): (text, text.replace("a = 1", "a = 2"))})
    patch = capsys.readouterr().out
    assert ("hunter2" in patch, 'region = "eu"' in patch) == (False, True)
