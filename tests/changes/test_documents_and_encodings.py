"""Edits of texts that hold values which only the cloud knows, such as a policy that names an ARN."""

import pytest

from changes.test_what_counts_as_a_change import actions

STACK = """
variable "arns" { type = list(string) }
variable "more" { type = list(string) }
resource "aws_kms_key" "a" {}
resource "aws_kms_key" "b" {}
"""
A, B = "aws_kms_key.a.arn", "aws_kms_key.b.arn"


def edited(tmp_path, code, before, after):
    return actions(tmp_path, STACK + code.replace("VALUE", before), STACK + code.replace("VALUE", after))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (f'Action = "kms:Sign", Resource = {A}', f'Action = "kms:Verify", Resource = {A}', ["update"]),
        (f'Action = "kms:Sign", Resource = {A}', f'Action = ["kms:Sign"], Resource = [{A}]', []),
        (f"Resource = [{A}, {B}]", f"Resource = [{B}, {A}]", []),
        (f"Resource = [{A}]", f"Resource = [{A}, {B}]", ["update"]),
        # The reference may give the very ARN that was written out.
        ('Resource = ["a", "z"]', f'Resource = ["a", {A}]', ["update?"]),
        ('Action = "kms:Sign", Resource = var.arns', 'Action = "kms:Verify", Resource = var.arns', ["update"]),
        ('Action = ["a", "b"], Resource = var.arns', 'Action = ["b", "a"], Resource = var.arns', []),
        ("Resource = var.arns", "Resource = var.more", ["update?"]),
        ('Resource = ["a", "b"]', "Resource = var.arns", ["update?"]),
    ],
)
def test_a_policy_is_compared_by_what_it_allows(tmp_path, before, after, expected):
    code = 'resource "aws_iam_policy" "a" {\n  policy = jsonencode({ Statement = [{ VALUE }] })\n}\n'
    assert edited(tmp_path, code, before, after) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ('actions = ["a", "b"]', 'actions = ["b", "a"]\neffect = "Allow"', []),
        ('actions = ["a", "b"]', 'actions = ["a", "c"]', ["update"]),
    ],
)
def test_so_is_a_policy_document(tmp_path, before, after, expected):
    code = f"""
data "aws_iam_policy_document" "a" {{
  statement {{
    resources = [{A}]
    VALUE
  }}
}}
resource "aws_iam_policy" "a" {{
  policy = data.aws_iam_policy_document.a.json
}}
"""
    assert edited(tmp_path, code, before, after) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (f'base64encode("v1 ${{{A}}}")', f'base64encode("v2 ${{{A}}}")', ["replace"]),
        (f"sha1(jsonencode([1, {A}]))", f"sha1(jsonencode([2, {A}]))", ["replace"]),
        (f"sha1({A})", f"sha1(lower({A}))", ["replace?"]),
        # Two texts that differ may have the same lower case.
        (f'lower("v1 ${{{A}}}")', f'lower("V1 ${{{A}}}")', ["replace?"]),
    ],
)
def test_the_encodings_of_two_texts_differ_if_the_texts_do(tmp_path, before, after, expected):
    assert (
        edited(tmp_path, 'resource "terraform_data" "a" {\n  triggers_replace = VALUE\n}\n', before, after) == expected
    )
