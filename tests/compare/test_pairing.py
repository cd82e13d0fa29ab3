"""Which `moved` blocks a change gets. Real plans on Terraform 1.15 show that each set keeps what it pairs."""

import json
import re

import pytest

from history import commit
from support import write
from tfkeys.cli.arguments import open_analysis
from tfkeys.compare.shortlists import FEW
from tfkeys.deployments.options import Options
from tfkeys.features.diffing import diff_of

MODULE = """
-- m/main.tf --
variable "name" {}
variable "size" { default = 1 }
R user { ; triggers_replace = var.name ; }
R disk { ; input = var.size ; }
R secret {}
"""
BUCKET = 'resource "aws_s3_bucket" "«a|b»" {{ ; {} ; tags = {{ Team = "«web|data»" }} ; {} ; }}'


def version(change, side):
    """`«a|b»` is `a` before and `b` after. `R` and `T.` stand for terraform_data, and ` ; ` for a new line."""
    text = re.sub(r"«(.*?)\|(.*?)»", lambda match: match[side], change, flags=re.DOTALL)
    text = re.sub(r"\bR (\w+) ", r'resource "terraform_data" "\1" ', text)
    return re.sub(r"\bT\.", "terraform_data.", text).replace(" ; ", "\n") + "\n"


def blocks_for(folder, change):
    commit(folder, version(change, 1))
    write(folder, version(change, 2))
    diff = diff_of(open_analysis([str(folder)], Options(base="HEAD")))
    assert not diff.failures
    assert any(it.action == "destroy" for it in diff.changes)
    return re.sub(r'terraform_data\.|module\.|"', "", " ".join(f"{it.source}>{it.target}" for it in diff.blocks))


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ('R a { ; «count = 1|for_each = toset(["on"])» ; }', "a[0]>a[on]"),
        ('R a { ; «for_each = toset(["on"])|» ; }', "a[on]>a"),
        (
            'variable "v" {} ; resource "null_resource" "«a|b»" { triggers = { n = «1|"1"», v = var.v } }',
            "null_resource.a>null_resource.b",
        ),
        ("R a { ; for_each = { «web|http» = 80, ssh = 22 } ; triggers_replace = each.value ; }", "a[web]>a[http]"),
        (
            "R a { ; «count = 2 ; input = count.index|for_each = { y = 0, x = 1 } ; input = each.value» ; }",
            "a[0]>a[y] a[1]>a[x]",
        ),
        ('R a { ; count = «3|2» ; input = "n${count.index}" ; } ; «|R last { input = "n2" }»', "a[2]>last"),
        ('R a { ; «count = 2 ; triggers_replace = ["x", "y"][count.index]|triggers_replace = "y"» ; }', "a[1]>a"),
        (
            'locals { l = ["x", "y", "x"] } ; R a { ; «count = length(local.l)|for_each = toset(local.l)» ; }',
            "a[0]>a[x] a[1]>a[y]",
        ),
        (
            'R a { ; «count = length([{ n = "y" }, { n = "x" }])|for_each = { x = {}, y = {} }» ; }',
            "a[0]>a[y] a[1]>a[x]",
        ),
        ('variable "v" {} ; R «a|b» { input = «format("%s-x", var.v)|"${var.v}-x"» }', "a>b"),
        ('R «a|b» { ; triggers_replace = "db" ; input = «1|2» ; lifecycle { ignore_changes = [input] } ; }', "a>b"),
        (BUCKET.format('bucket = "logs"', ""), "aws_s3_bucket.a>aws_s3_bucket.b"),
        ('variable "v" {} ; R «a|b» { input = «join("-", [var.v, "x"])|"${var.v}-x"» }', "a>b"),
        (
            'R a { ; «count = 1 ; input = "\u00a0"|for_each = toset(["\u00a0"]) ; input = each.key» ; }',
            r"a[0]>a[\u00a0]",
        ),
        (
            'module "«a|b»" { source = "./m" }\n-- m/main.tf --\nR «o|n» {} ; «|moved { ; from = T.o ; to = T.n ; }»',
            "a>b",
        ),
        (
            'module "a" { ; source = "./m" ; for_each = { «x|y» = "shop" } ; name = each.value ; }'
            + MODULE
            + 'module "inner" { source = "./inner" }\n-- m/inner/main.tf --\nR secret {}',
            "a[x]>a[y]",
        ),
        (
            'module "«a|b»" { ; source = "./m" ; name = "shop" ; size = «1|2» ; }' + MODULE,
            "a.secret>b.secret a.user>b.user",
        ),
    ],
)
def test_what_is_paired(tmp_path, change, expected):
    assert blocks_for(tmp_path, change) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("«R a {} ; R b {}|R y {} ; R x {}» ; R u { input = T.«a|y».id } ; R v { input = T.«b|x».id }", "a>y b>x"),
        (
            'locals { l = ["w", "e", "n"] } ; R a { ; «count = 3|for_each = toset(local.l)» ; } ; '
            "R all { input = «T.a[*].id|[for it in local.l : T.a[it].id]» }",
            "a[0]>a[w] a[1]>a[e] a[2]>a[n]",
        ),
        (
            'R a { ; «count = 2|for_each = toset(["w", "e"])» ; } ; R u { ; «count = 2 ; input = ["w", "e"][count.index]'
            "|for_each = T.a ; input = each.key» ; triggers_replace = «T.a[count.index]|each.value».id ; }",
            "a[0]>a[w] a[1]>a[e] u[0]>u[w] u[1]>u[e]",
        ),
        ("R «a|b» {} ; R «c|d» { input = T.«a|b».id }", "a>b c>d"),
    ],
)
def test_the_nameless_are_known_by_their_readers(tmp_path, change, expected):
    assert blocks_for(tmp_path, change) == expected


@pytest.mark.parametrize(
    "change",
    [
        'R a { for_each = toset(["«alice|bob»"]) }',
        BUCKET.format('bucket = "«logs|data»"', ""),
        'R «a|b» { ; input = "«alice|bob»" ; lifecycle { ignore_changes = [input] } ; }',
        BUCKET.format('bucket_prefix = "logs"', ""),
        BUCKET.format('bucket = "logs"', "«|object_lock_enabled = true»"),
        'R a { for_each = toset(["«alice|bob»"]) } ; R copy { ; for_each = T.a ; input = each.value.id ; }',
        'R a { «count = length(["alice"])|for_each = toset(["bob"])» }',
        "R a { ; for_each = { «alice|bob» = 100, carol = 20 } ; input = each.value ; }",
        'R a { «count = 2|for_each = toset(["x", "y"])» }',
        'R «alice|bob»_secret {} ; R «alice|bob» { input = ["«alice|bob»", T.«alice|bob»_secret.id] }',
        "«R a {} ; R b {} ; R u { input = T.a.id } ; R v { input = T.b.id }"
        "|R x {} ; R y {} ; R p { input = T.x.id } ; R q { input = T.y.id }»",
        'module "«first|second»" { ; source = "./m" ; name = "«alice|bob»" ; }' + MODULE,
        'module "m" { ; source = "./m" ; for_each = toset(["«alice|bob»"]) ; name = each.key ; size = "big" ; }'
        + MODULE,
        'resource "random_password" "a" { ; for_each = toset(["«v1|v2»"]) ; length = 9 ; } ; '
        'R db { input = random_password.a["«v1|v2»"].result }',
        'variable "v" {} ; R «a|b» { input = «format("%s-x", var.v)|"x-${var.v}"» }',
    ],
)
def test_equal_arguments_are_not_evidence_enough(tmp_path, change):
    assert blocks_for(tmp_path, change) == ""


@pytest.mark.parametrize(
    ("change", "is_said"),
    [
        ("R «a|x» {} ; R «b|y» {}", True),
        ('R a { for_each = toset(["«alice|bob»"]) }', True),
        ('R «a|x» { input = "«one|two»" }', False),
    ],
)
def test_a_pair_that_is_withheld_says_why(tmp_path, change, is_said):
    assert blocks_for(tmp_path, change) == ""
    changes = diff_of(open_analysis([str(tmp_path)], Options(base="HEAD"))).changes
    assert {"nothing shows" in it.reason for it in changes if it.action == "destroy"} == {is_said}
    assert not any(it.same_as for it in changes)


def subnets(keys, more=""):
    return f'resource "aws_subnet" "s" {{ ; for_each = {keys} ; cidr_block = each.value ; vpc_id = "v" ; {more} ; }}'


NAME_TAG = "tags = { Name = each.key }"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (subnets('{ «web|front» = "10.0.1.0/24", db = "10.0.2.0/24" }', NAME_TAG), "s[web]>s[front]"),
        (subnets('{ «a|y» = "10.0.1.0/24", «b|x» = "10.0.2.0/24" }', NAME_TAG), "s[a]>s[y] s[b]>s[x]"),
        (subnets('{ «web|front» = "10.0.«1|2».0/24" }', NAME_TAG), ""),
        (
            subnets('{ «web|front» = "10.0.1.0/24" }', NAME_TAG)
            + " ; R r { ; for_each = aws_subnet.s ; triggers_replace = each.value.id ; input = each.key ; }",
            "s[web]>s[front] r[web]>r[front]",
        ),
        ('R a { ; for_each = toset(["«x|y»"]) ; input = each.key ; triggers_replace = "eu" ; }', "a[x]>a[y]"),
        ('R a { ; for_each = toset(«["v", "w"]|["x", "y"]») ; input = each.key ; triggers_replace = "eu" ; }', ""),
        ('R a { ; for_each = toset(["«alice|bob»"]) ; input = each.key ; }', ""),
        (
            'locals { l = ["y", "x"] } ; R a { ; «count = length(local.l)|for_each = toset(local.l)» ; '
            'input = «count.index|each.key» ; triggers_replace = "eu" ; }',
            "a[0]>a[y] a[1]>a[x]",
        ),
        ('resource "aws_iam_user" "u" { ; for_each = toset(["«alice|bob»"]) ; name = each.key ; path = "/a/" ; }', ""),
        (
            'module "m" { ; source = "./m" ; for_each = toset(["«web|front»"]) ; name = each.key ; }\n'
            '-- m/main.tf --\nvariable "name" {} ; ' + subnets('{ a = "10.0.1.0/24" }', "tags = { Name = var.name }"),
            "m[web]>m[front]",
        ),
    ],
)
def test_a_key_that_changes_along_with_an_argument(tmp_path, change, expected):
    assert blocks_for(tmp_path, change).replace("aws_subnet.", "") == expected


PASSWORDS = 'resource "random_password" "p" {{ ; «count = {}|for_each = toset({})» ; length = 20 ; }} ; '


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ('resource "tls_private_key" "«acme|globex»" { algorithm = "ED25519" }', ""),
        (PASSWORDS.format(3, '["1", "2", "3"]'), ""),
        (
            'resource "random_password" "«a|b»" { length = 9 } ; R «c|d» { input = random_password.«a|b».result }',
            "",
        ),
        (
            'resource "random_password" "«a|b»" { length = 9 } ; R db { input = random_password.«a|b».result }',
            "a>b",
        ),
        (
            PASSWORDS.format(2, '["1", "2"]') + 'R n { ; «count = 2|for_each = toset(["1", "2"])» ; '
            'input = ["node-${«count.index + 1|each.key»}", random_password.p[«count.index|each.key»].result] ; }',
            "p[0]>p[1] p[1]>p[2] n[0]>n[1] n[1]>n[2]",
        ),
        (
            'module "«a|b»" { source = "./m" }\n-- m/main.tf --\nresource "random_password" "p" { length = 9 } ; '
            'R db { input = ["shop", random_password.p.result] }',
            "a>b",
        ),
    ],
)
def test_a_secret_is_paired_only_by_a_reader_that_stays(tmp_path, change, expected):
    assert blocks_for(tmp_path, change).replace("random_password.", "") == expected


def test_many_alike_instances_are_told_apart_by_their_readers(tmp_path):
    count = FEW + 6
    change = " ; ".join(
        f'resource "random_password" "«a{n}|b{n * 7 % count}»" {{ length = 9 }} ; '
        f"R r{n} {{ input = random_password.«a{n}|b{n * 7 % count}».result }}"
        for n in range(count)
    )
    found = blocks_for(tmp_path, change).replace("random_password.", "").split()
    assert set(found) == {f"a{n}>b{n * 7 % count}" for n in range(count)}


def test_many_alike_instances_are_told_apart_by_their_elements(tmp_path):
    names = [f"k{n}" for n in range(FEW + 6)]
    listed = json.dumps(names)
    found = blocks_for(tmp_path, f"R a {{ «count = length({listed})|for_each = toset({listed})» }}").split()
    assert set(found) == {f"a[{position}]>a[{name}]" for position, name in enumerate(names)}


@pytest.mark.parametrize(
    ("region", "partition"), [("eu-west-1", "aws"), ("cn-north-1", "aws-cn"), ("us-iso-east-1", "")]
)
def test_keys_that_are_made_from_the_partition_are_known_from_the_region(tmp_path, region, partition):
    change = (
        f'provider "aws" {{ region = "{region}" }} ; data "aws_partition" "p" {{}} ; '
        'locals { arn = "arn:${data.aws_partition.p.partition}:x" } ; '
        "R a { ; for_each = «toset([local.arn])|{ x = local.arn }» ; triggers_replace = each.value ; }"
    )
    assert blocks_for(tmp_path, change) == (partition and f"a[arn:{partition}:x]>a[x]")
