"""Equal code gets an equal fix. Each failing expression is respelled in every way, one place at a time."""

import pytest

from refactor.rewriting import SOURCES
from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import parse_expression

MIRRORED = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
A, B = "aws_subnet.private.id", "aws_subnet.public.id"
ZONAL, OPTIONAL = "aws_subnet.zonal", "aws_subnet.optional"


def respellings(text):
    """Each other spelling, with the value of the local that it reads, if it reads one."""
    tree = parse_expression(text)
    loops = [node for node in nodes.walk(tree) if isinstance(node, nodes.For)]
    keys = {id(key) for node in nodes.walk(tree) if isinstance(node, nodes.Object) for key, _ in node.entries}

    def of(node):
        return text[node.start : node.end]

    def replaced(node, new):
        return text[: node.start] + new + text[node.end :]

    for node in nodes.walk(tree):
        if isinstance(node, nodes.Binary) and node.operator in MIRRORED:
            yield replaced(node, f"{of(node.right)} {MIRRORED[node.operator]} {of(node.left)}"), None
        # Terraform takes the `["id"]` of `aws_subnet.private["id"]` for an instance key.
        names_one_block = of(node) in (A, B)
        if (
            isinstance(node, nodes.Traversal)
            and isinstance(last := node.steps[-1], nodes.Attr)
            and last.name == "id"
            and not names_one_block
        ):
            yield replaced(last, '["id"]'), None
        is_whole = isinstance(
            node, nodes.Binary | nodes.Call | nodes.Conditional | nodes.For | nodes.Traversal | nodes.Tuple
        )
        if is_whole and id(node) not in keys:
            yield replaced(node, f"({of(node)})"), None
            # A local can read no loop's variable, and no try() catches its errors.
            is_tried = text[: node.start].endswith("try(")
            if not (is_tried or any(loop.source.end < node.start < loop.end for loop in loops)):
                yield replaced(node, "local.step"), of(node)


@pytest.mark.parametrize(
    ("name", "expression", "is_fixed"),
    [
        ("count", f"length({A}) > 0 ? 1 : 0", True),
        ("count", f'(var.on ? {A} : "") != "" ? 1 : 0', True),
        ("count", f'length(compact([{A}, try({OPTIONAL}[0].id, "")]))', True),
        ("count", f"length(distinct([{A}, {B}]))", True),
        ("count", 'aws_subnet.private.owner_id != "" ? 1 : 0', False),
        ("for_each", f"toset([{A}, {B}])", True),
        ("for_each", f"toset([for zone in var.zones : {ZONAL}[zone].id])", True),
        ("for_each", f"toset(concat([{A}], {OPTIONAL}[*].id))", True),
        ("for_each", f"{{ for subnet in {ZONAL} : subnet.id => subnet.arn }}", True),
        ("for_each", f'{{ for zone, subnet in {ZONAL} : zone => 1 if subnet.id != {ZONAL}["a"].id }}', True),
        ("for_each", f"toset([{A}, var.on ? {B} : {A}])", False),
    ],
)
def test_another_spelling_is_fixed_just_as_well(stack, name, expression, is_fixed):
    def gets_a_fix(text, step):
        local = f"locals {{\n  step = {step}\n}}\n" if step else ""
        fixture = f'{SOURCES}{local}resource "terraform_data" "failing" {{\n  {name} = {text}\n}}\n'
        return any(fix.texts for fix in stack.fixes(fixture))

    spellings = [(expression, None), *respellings(expression)]
    assert [spelling for spelling in spellings if gets_a_fix(*spelling) != is_fixed] == []
