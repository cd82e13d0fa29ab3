"""A fault of tfkeys' own is shown, and costs only the work that met it."""

import pytest

from tfkeys.checks import reports
from tfkeys.features import details
from tfkeys.refactor import engine

FAILS = 'resource "terraform_data" "a" {}\nresource "terraform_data" "it" {\n  count = length(terraform_data.a.id)\n}\n'


def broken(*_):
    raise KeyError("hunter2")


def test_an_empty_try_keeps_the_finding(project):
    result = project.write(FAILS.replace("length(", "false ? (try() == null ? 1 : 0) : length(")).check()
    assert (result.found, result.err) == (["main.tf:3 error unknown-count"], "")


@pytest.mark.parametrize(("module", "name"), [(engine, "_proposals"), (details, "commands_for")])
def test_a_fault_in_a_fix_keeps_the_finding(project, monkeypatch, module, name):
    monkeypatch.setattr(module, name, broken)
    result = project.write(FAILS).check()
    assert (result.status, result.found) == (1, ["main.tf:3 error unknown-count"])
    assert "internal error (KeyError); --verbose prints the traceback" in result.err


def test_verbose_prints_the_traceback_but_not_the_message(project, monkeypatch):
    monkeypatch.setattr(reports, "analyse", broken)
    result = project.write(FAILS).check("--verbose")
    assert result.status == 2
    assert "in broken" in result.err
    assert "KeyError: " not in result.err


def test_a_lookup_that_fails_on_the_way_to_a_site_is_no_fault_of_ours(project):
    sizes = 'variable "env" {\n  default = "a"\n}\nlocals {\n  sizes = { dev = {} }\n}\n'
    site = "for_each = toset([terraform_data.a.id])\n  input = try(local.sizes.prod[var.env], 1)"
    result = project.write(sizes + FAILS.replace("count = length(terraform_data.a.id)", site)).check()
    assert (result.err, result.json["diagnostics"][0]["fixes"][0]["safety"]) == ("", "unsafe")
