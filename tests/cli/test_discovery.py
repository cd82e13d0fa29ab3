import pytest

from cli.samples import FAILS, PLANS, files

TREE = files(**dict.fromkeys(["build", "live/app", "live/old", "vendor/lib"], PLANS))


def roots(project, *arguments):
    return [root["path"] for root in project.check(*arguments).json["roots"]]


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        (".gitignore", "build/\n/vendor\n", ["live/app", "live/old"]),
        (".gitignore", "\ufeffbuild\r\nlib\r\n", ["live/app", "live/old"]),
        (".gitignore", "live/*\n!live/app\n", ["build", "live/app", "vendor/lib"]),
        (".gitignore", "*\n!*/\n!/live/**/*.tf\n", ["live/app", "live/old"]),
        (".gitignore", "!\n[z-a]\nbuild\n", ["live/app", "live/old", "vendor/lib"]),
        ("live/.gitignore", "/old\nbuild\n", ["build", "live/app", "vendor/lib"]),
        (".tfkeys.toml", 'exclude = ["vendor/", "**/old"]', ["build", "live/app"]),
        (".tfkeys.toml", 'exclude = ["/*", "!/live"]', ["live/app", "live/old"]),
    ],
)
def test_patterns_leave_folders_out(project, name, text, left):
    assert roots(project.write(f"{TREE}-- {name} --\n{text}")) == left


def test_patterns_from_above_apply_unless_the_folder_itself_is_named(project):
    project.write(f"{TREE}-- .gitignore --\nold/\n")
    assert roots(project, "live") == ["live/app"]
    assert roots(project, "live/old") == ["live/old"]


def test_an_exclude_outranks_a_gitignore_below_it(project):
    project.write(f'{TREE}-- .tfkeys.toml --\nexclude = ["old"]\n-- live/.gitignore --\n*\n!*/\n!*.tf\n')
    assert roots(project) == ["build", "live/app", "vendor/lib"]


def test_ignored_files_that_terraform_loads_are_still_read(project):
    project.write(f'module "m" {{\n  source = "./vendor"\n}}\n-- local.tf --\n{FAILS}' + files(vendor=FAILS))
    project.write("-- .gitignore --\nvendor\nlocal.tf\n")
    assert project.check().found == ["local.tf:3 error unknown-for-each", "vendor/main.tf:3 error unknown-for-each"]


def test_hidden_folders_and_editors_leftovers_are_skipped(project):
    project.write(PLANS + files(**{".terragrunt-cache/x": FAILS, "node_modules/x": FAILS}))
    project.write(f"-- .#main.tf --\n{FAILS}-- main.tf~ --\n{FAILS}-- ._main.tf --\n\0\0")
    assert (roots(project), project.check().found) == (["."], [])
