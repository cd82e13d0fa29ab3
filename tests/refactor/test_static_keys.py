"""New keys: what they are, and when there are none that hold for all inputs."""

import pytest

from refactor.rewriting import SOURCES, holds, proposed, site
from support import findings_in
from tfkeys.refactor.keys import static_keys, unknown_keys

PRIVATE, PUBLIC = "aws_subnet.private.id", "aws_subnet.public.id"

SETS = [
    (f"toset([{PRIVATE}, {PUBLIC}])", f"{{ private = {PRIVATE}, public = {PUBLIC} }}"),
    (f'toset(["old", {PRIVATE}])', f'{{ old = "old", private = {PRIVATE} }}'),
    (f'toset(["private", {PRIVATE}])', f'{{ private = "private", private_subnet = {PRIVATE} }}'),
    ('toset([aws_subnet.zonal["a"].id])', '{ a = aws_subnet.zonal["a"].id }'),
    ("toset([aws_subnet.spare[0].id, aws_subnet.spare[1].id])", "{ spare_0 = aws_subnet.spare[0].id, spare_1 ="),
    (f'toset(["${{{PRIVATE}}}/Read"])', f'{{ Read = "${{{PRIVATE}}}/Read" }}'),
    (f"var.on ? toset([{PRIVATE}]) : toset([])", f"var.on ? {{ private = {PRIVATE} }} : {{}}"),
    (
        f"toset(var.on ? [{PRIVATE}] : [{PRIVATE}, {PUBLIC}])",
        f"var.on ? {{ private = {PRIVATE} }} : {{ private = {PRIVATE}, public",
    ),
    (
        f"toset(concat([{PRIVATE}], var.off ? [aws_subnet.optional[0].id] : []))",
        f"merge({{ private = {PRIVATE} }}, var.off ? {{ optional = aws_subnet.optional[0].id }} : {{}})",
    ),
    (
        f'toset(compact([{PRIVATE}, var.on ? {PUBLIC} : ""]))',
        f"merge({{ private = {PRIVATE} }}, var.on ? {{ public = {PUBLIC} }} : {{}})",
    ),
    (f"toset(compact([{PRIVATE}, one(aws_subnet.optional[*].id)]))", "length(aws_subnet.optional) > 0 ? { optional ="),
    (f"toset([for id in [{PRIVATE}, null] : id if id != null])", f"merge({{ private = {PRIVATE} }}"),
    (
        f"toset(concat(var.zones, [{PRIVATE}]))",
        f'merge({{ for zone in toset(var.zones) : zone => zone }}, {{ "aws_subnet.private" = {PRIVATE} }})',
    ),
    ("toset(values(aws_subnet.zonal)[*].id)", "{ for zone, subnet in aws_subnet.zonal : zone => subnet.id }"),
    ("toset([for s in aws_subnet.zonal : s.id])", "{ for zone, s in aws_subnet.zonal : zone => s.id }"),
    ("toset(aws_subnet.spare[*].id)", "{ for index, subnet in aws_subnet.spare : index => subnet.id }"),
    (
        f"toset(flatten([aws_subnet.spare[*].id, {PRIVATE}]))",
        '{ for index, subnet in aws_subnet.spare : "spare/${index}" => subnet.id }',
    ),
    (
        "toset([for z in var.zones : aws_subnet.zonal[z].id])",
        "{ for z in toset(var.zones) : z => aws_subnet.zonal[z].id }",
    ),
    (
        "toset(distinct([for name, zone in var.services : aws_subnet.zonal[zone].id]))",
        "{ for zone in toset(values(var.services)) : zone => aws_subnet.zonal[zone].id }",
    ),
    (f'toset([for z in var.zones : "${{z}}-${{{PRIVATE}}}"])', '{ for z in toset(var.zones) : z => "${z}-'),
    (
        'toset(flatten([for s in aws_subnet.zonal : [for p in var.ports : "${s.id}:${p}"]]))',
        'merge([for zone, s in aws_subnet.zonal : { for p in toset(var.ports) : "${zone}/${p}" => "${s.id}:${p}" }]...)',
    ),
    ("toset(slice(aws_subnet.spare[*].id, 0, 1))", "{ for index, id in slice("),
    (f"toset(coalesce([{PRIVATE}], []))", f"coalesce({{ private = {PRIVATE} }}, {{}})"),
    (
        f'toset(formatlist("%s/*", [{PRIVATE}]))',
        f'{{ for key, id in {{ private = {PRIVATE} }} : key => format("%s/*", id) }}',
    ),
]
MAPS = [
    ("{ for i, z in var.zones : aws_subnet.spare[i % 2].id => z... }", "{ for i, z in var.zones : i % 2 => z... }"),
    (
        "{ for r in distinct(flatten([for zones in [var.zones] : [for z in zones : { id = aws_subnet.zonal[z].id }]])) : r.id => r }",
        "merge([for zones in [var.zones] : { for z in toset(zones) : z => { id = aws_subnet.zonal[z].id } }]...)",
    ),
    ("{ for s in aws_subnet.zonal : s.id => s }", "for_each = aws_subnet.zonal"),
    ("{ for s in aws_subnet.zonal : s.id => s.arn }", "{ for zone, s in aws_subnet.zonal : zone => s.arn }"),
    (f"{{ for id in [{PRIVATE}] : id => id }}", f"for_each = {{ private = {PRIVATE} }}"),
    (
        f"{{ for k, v in toset([{PRIVATE}]) : k => v if var.on }}",
        f"{{ for k, v in {{ private = {PRIVATE} }} : k => v if var.on }}",
    ),
    (f"{{ ({PRIVATE}) = 1, fixed = 2 }}", "{ private = 1, fixed = 2 }"),
    (
        f'{{ for p in [{{ id = {PRIVATE}, note = "x" }}] : p.id => p }}',
        f'{{ private = {{ id = {PRIVATE}, note = "x" }} }}',
    ),
    (
        '{ for r in flatten([for s in aws_subnet.zonal : [for r in var.rules : { subnet_id = s.id, port = r.port }]]) : "${r.subnet_id}-${r.port}" => r }',
        'for zone, s in aws_subnet.zonal : [for r in var.rules : { subnet_id = s.id, subnet_key = zone, port = r.port }]]) : "${r.subnet_key}/${r.port}" => r',
    ),
    (
        'merge([for z in var.zones : { for p in var.ports : "${aws_subnet.zonal[z].id}-${p}" => p }]...)',
        'merge([for z in var.zones : { for p in var.ports : "${z}/${p}" => p }]...)',
    ),
    (
        '{ for p in setproduct(values(aws_subnet.zonal)[*].id, var.ports) : "${p[0]}-${p[1]}" => { id = p[0], port = p[1] } }',
        '{ for p in setproduct(keys(aws_subnet.zonal), var.ports) : "${p[0]}-${p[1]}" => { id = aws_subnet.zonal[p[0]].id, port = p[1] } }',
    ),
    (
        '{ for p in setproduct(aws_subnet.spare[*].id, var.ports) : join("-", p) => p }',
        '{ for p in setproduct(range(length(aws_subnet.spare)), var.ports) : "${p[0]}/${p[1]}" => [aws_subnet.spare[p[0]].id, p[1]] }',
    ),
    (
        "merge({ for s in aws_subnet.zonal : s.id => 1 }, { fixed = 2 })",
        '{ for zone, s in aws_subnet.zonal : "zonal/${zone}" => 1 }',
    ),
    (
        "zipmap(aws_subnet.spare[*].id, var.zones)",
        "zipmap(range(length(aws_subnet.spare)), var.zones)",
    ),
    ('transpose({ web = [aws_subnet.zonal["a"].id] })', 'transpose({ web = ["a"] })'),
]


@pytest.mark.parametrize(("before", "after"), SETS + MAPS)
def test_new_keys(stack, before, after):
    fix, files = stack.fix(SOURCES + site(before, "  input    = each.key"))
    holds(files["main.tf"], after)
    assert fix.safety == "unsafe"


@pytest.mark.parametrize(
    "before",
    [before for before, _ in SETS + MAPS if "zonal" in before or ("var.zones" in before and "spare" not in before)],
)
def test_an_element_at_the_front_moves_no_instance(stack, before):
    _, files = stack.fix(SOURCES + site(before, "  input    = each.key"))

    def keys():
        (root,) = stack.workspace.roots
        plan = stack.workspace.plan(stack.workspace.deployments(root)[0])
        return {it.address.key for it in plan.instances if it.address.block.name == "it"}

    old = keys()
    longer = files["main.tf"].replace('["a", "b"]', '["0", "a", "b"]').replace("[80, 443]", "[1, 80, 443]")
    longer = longer.replace("[{ port = 80", '[{ port = 1, note = "" }, { port = 80')
    stack.workspace = stack.workspace.edited({str(stack.folder.resolve() / "main.tf"): longer})
    assert findings_in(stack.workspace) == []
    assert old <= keys()
    assert old


@pytest.mark.parametrize(
    ("rewrite", "before", "reason"),
    [
        (static_keys, f"toset([{PRIVATE}, var.on ? {PUBLIC} : {PRIVATE}])", "could be equal"),
        (static_keys, "toset([aws_subnet.private.owner_id, aws_subnet.public.owner_id])", "could be equal"),
        (static_keys, 'toset([aws_subnet.zonal["a"].id, aws_subnet.zonal[var.zones[1]].id])', "could be equal"),
        (static_keys, "toset(concat(aws_subnet.spare[*].id, [aws_subnet.spare[0].id]))", "could be equal"),
        (static_keys, "toset([for s in aws_subnet.zonal : s.owner_id])", "could have the same value"),
        (
            static_keys,
            "toset([for z in var.zones : aws_subnet.zonal[z].owner_id])",
            "could have the same value",
        ),
        (static_keys, "toset([for s in aws_subnet.zonal : substr(s.id, 0, 8)])", "could have the same value"),
        (
            static_keys,
            "toset([for id in { for k, z in var.services : k => aws_subnet.zonal[z].id } : id])",
            "could have the same value",
        ),
        (
            static_keys,
            "toset([for s in { for k, z in var.services : k => { id = aws_subnet.zonal[z].id } } : s.id])",
            "could have the same value",
        ),
        (
            static_keys,
            f"toset([for s in [{{ id = {PRIVATE}, n = 1 }}, {{ id = {PRIVATE}, n = 2 }}] : s.id])",
            "could have the same value",
        ),
        (static_keys, "toset(aws_subnet.spare[*].owner_id)", "could have the same value"),
        (
            static_keys,
            "toset(values({ for k, s in aws_subnet.zonal : k => s.owner_id }))",
            "could have the same value",
        ),
        (static_keys, "toset(compact([aws_subnet.private.owner_id]))", "cannot tell from the code whether"),
        (unknown_keys, "{ for s in aws_subnet.zonal : s.owner_id => s.id... }", "could have the same value"),
        (unknown_keys, f"{{ for i, id in [{PRIVATE}, {PUBLIC}] : id => i }}", "uses the positions"),
    ],
)
def test_there_are_no_keys_that_hold_for_all_inputs(tmp_path, rewrite, before, reason):
    proposals, reasons = proposed(tmp_path, rewrite, SOURCES + site(before))
    assert proposals == []
    assert reason in reasons[0]


def test_a_separator_is_one_that_the_keys_do_not_hold(stack):
    nested = 'merge([for s in aws_subnet.zonal : { for p in var.ports : "${s.id}-${p}" => p }]...)'
    _, files = stack.fix(SOURCES.replace('["a", "b"]', '["10.0.0.0/8"]') + site(nested))
    holds(files["main.tf"], '"${zone}:${p}" => p')


def test_an_element_that_is_used_whole_gets_no_new_attribute(stack):
    routes = "locals {\n  routes = flatten([for s in aws_subnet.zonal : [for r in var.rules : { id = s.id, port = r.port, note = r.note }]])\n}\n"
    _, files = stack.fix(
        SOURCES + routes + site('{ for r in local.routes : "${r.id}-${r.port}" => r }', "  input = each.value")
    )
    holds(
        files["main.tf"], '{ for r in var.rules : "${zone}/${r.port}" => { id = s.id, port', "for_each = local.routes"
    )


def test_a_local_is_rewritten_where_it_is_with_its_comments_and_alignment(stack):
    ids = f"locals {{\n  ids = [\n    {PRIVATE}, # first\n    {PUBLIC},  # second\n  ]\n}}\n"
    _, files = stack.fix(SOURCES + ids + site("toset(local.ids)"))
    assert (
        f"  ids = {{\n    private = {PRIVATE}, # first\n    public  = {PUBLIC},  # second\n  }}\n" in files["main.tf"]
    )


def test_a_local_whose_order_matters_stays_the_one_list(stack):
    ids = f'locals {{\n  ids = [{PUBLIC}, "old", {PRIVATE}]\n}}\n'
    _, files = stack.fix(SOURCES + ids + site("toset(local.ids)", "  input = local.ids[0]"))
    holds(
        files["main.tf"],
        ids.rstrip("}\n") + 'ids_keys = ["public", "old", "private"]',
        "for_each = zipmap(local.ids_keys, local.ids)",
    )


def test_a_long_result_is_laid_out_and_its_neighbours_realigned(stack):
    before = f'toset(compact([{PRIVATE}, var.on ? {PUBLIC} : ""]))'
    fixture = f'resource "terraform_data" "it" {{\n  for_each         = {before}\n  triggers_replace = each.key\n}}\n'
    _, files = stack.fix((SOURCES + fixture).replace("\n", "\r\n"))
    expected = f"  for_each = merge(\n    {{ private = {PRIVATE} }},\n    var.on ? {{ public = {PUBLIC} }} : {{}},\n  )\n  triggers_replace = each.value\n"
    assert expected.replace("\n", "\r\n") in files["main.tf"]


@pytest.mark.parametrize(
    ("items", "names"),
    [
        ("aws_iam_role.this.id, aws_iam_user.this.id", ["iam_role =", "iam_user ="]),
        ("aws_iam_role.app.id, aws_iam_user.app.id", ["app_iam_role =", "app_iam_user ="]),
        ("local.bastion_id", ["bastion ="]),
    ],
)
def test_keys_are_named_after_what_tells_the_elements_apart(tmp_path, items, names):
    blocks = "".join(
        f'resource "aws_iam_{type_}" "{name}" {{}}\n' for type_ in ("role", "user") for name in ("this", "app")
    )
    fixture = blocks + "locals {\n  bastion_id = aws_iam_role.app.id\n}\n" + site(f"toset([{items}])")
    (files,), _ = proposed(tmp_path, static_keys, fixture)
    holds(files["main.tf"], *names)
