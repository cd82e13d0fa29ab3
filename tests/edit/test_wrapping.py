import shutil
import subprocess

import pytest

from tfkeys.edit.wrapping import laid_out
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.nodes import Broken

LONG = "aws_security_group.a_rather_long_name_for_a_group.id"

LAYOUTS = [
    ("{ a = 1, b = 2 }", "{ a = 1, b = 2 }"),
    (f"{{ a = {LONG}, b = {LONG} }}", f"{{\n  a = {LONG}\n  b = {LONG}\n}}"),
    (f"toset([{LONG}, {LONG}])", f"toset([\n  {LONG},\n  {LONG},\n])"),
    (
        f"merge({{ a = {LONG} }}, var.on ? {{ b = {LONG} }} : {{}})",
        f"merge(\n  {{ a = {LONG} }},\n  var.on ? {{ b = {LONG} }} : {{}},\n)",
    ),
    (
        f'{{ for key, item in var.{LONG} : key => {LONG} if key != "[" }}',
        f'{{\n  for key, item in var.{LONG} :\n  key => {LONG}\n  if key != "["\n}}',
    ),
    (
        f'merge([for a in var.a : {{ for b in var.b : "${{a}}/${{b["x"]}}" => [{LONG}, b] }}]...)',
        f'merge([\n  for a in var.a : {{\n    for b in var.b : "${{a}}/${{b["x"]}}" => [{LONG}, b]\n  }}\n]...)',
    ),
    (f"var.on ? {{ a = {LONG}, b = {LONG} }} : {{}}", f"var.on ? {{\n  a = {LONG}\n  b = {LONG}\n}} : {{}}"),
    (f"var.on ? {LONG} : {LONG}", f"(\n  var.on\n  ? {LONG}\n  : {LONG}\n)"),
    (f"(var.on ? {LONG} : {LONG})", f"(\n  var.on\n  ? {LONG}\n  : {LONG}\n)"),
    (f"values({{ a = {LONG}, b = {LONG} }})[*].id", f"values({{\n  a = {LONG}\n  b = {LONG}\n}})[*].id"),
    ("merge(\n      { a = 1 }, # (one\n\n      { b = 2 },\n    )", "merge(\n  { a = 1 }, # (one\n\n  { b = 2 },\n)"),
]


@pytest.mark.parametrize(("text", "expected"), LAYOUTS)
def test_layout(text, expected):
    assert laid_out(text, "", 11) == expected
    assert not isinstance(parse_expression(expected), Broken)


def test_lines_after_the_first_get_the_indentation():
    assert laid_out(f"[{LONG}, {LONG}]", "    ", 8) == f"[\n      {LONG},\n      {LONG},\n    ]"


@pytest.mark.parametrize(
    "text",
    [f"[{LONG}, /* why */ {LONG}]", f"[{LONG}, {LONG}, <<EOT\n      kept\nEOT\n]", f'"${{{LONG}}}-${{{LONG}}}"', "[a,"],
)
def test_what_breaking_would_damage_is_left_alone(text):
    assert laid_out(text, "  ", 13) == text


@pytest.mark.skipif(not shutil.which("terraform"), reason="needs Terraform")
def test_terraform_fmt_changes_nothing():
    text = "".join(f"locals {{\n  it = {laid_out(text, '  ', 7)}\n}}\n" for text, _ in LAYOUTS)
    done = subprocess.run(["terraform", "fmt", "-"], input=text, capture_output=True, text=True, check=True)
    assert done.stdout == text
