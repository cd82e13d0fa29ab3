"""Files as people really have them."""

import os

import pytest

from cli.samples import DOWNLOADED, FAILS, FLAGGED, files

OTHER = "ok/main.tf:3 error unknown-for-each"


@pytest.mark.parametrize(
    "text",
    [FAILS.replace("\n", "\r\n"), "\ufeff" + FAILS, FAILS.rstrip(), "\ufeff" + FAILS.replace("\n", "\r\n").rstrip()],
)
def test_line_ends_and_a_bom_change_nothing(project, text):
    clean = project.write(FAILS).run("check")
    assert project.write(text).run("check") == clean


def test_other_scripts_and_spaces(project):
    project.write(
        "-- мой проект/网络 a.tf --\n"
        + FAILS.replace('"source', '"größe').replace(".source", ".größe").replace("copy", "名前")
    )
    (found,) = project.check("мой проект").json["diagnostics"]
    assert (found["file"], found["line"], found["column"]) == ("мой проект/网络 a.tf", 3, 14)
    assert found["address"] == "terraform_data.名前"


def test_side_files_may_have_a_bom(project):
    project.write(DOWNLOADED.replace('{"Modules"', '\ufeff{"Modules"') + FLAGGED.partition("resource")[0])
    project.write('-- .tfkeys.toml --\n\ufeffengine = "tofu-1.9"\r\n-- terraform.tfvars --\n\ufeffby_id = true')
    result = project.check()
    assert (result.found, result.err) == (["main.tf:4 error unknown-for-each"], "")


@pytest.mark.parametrize("name", ["terraform.tfvars.json", "more.tf.json"])
@pytest.mark.parametrize(("text", "cause"), [("\ufeff{}", "byte order mark"), ('{"locals": {"a": NaN}}', "NaN")])
def test_json_that_terraform_refuses_is_an_error_that_names_the_cause(project, name, text, cause):
    result = project.write(f'variable "size" {{ default = 1 }}\n-- {name} --\n{text}').check()
    assert result.found == [f"{name}:1 error syntax-error"]
    assert cause in result.messages[0]


def test_a_linked_module_is_judged_with_its_callers_inputs(project):
    project.write(files(shared=FLAGGED, live='module "m" {\n  source = "./linked"\n  by_id = false\n}\n'))
    os.symlink("../shared", "live/linked")
    assert project.check().found == []
    project.write(files(live='module "m" {\n  source = "./linked"\n}\n'))
    assert project.check().found == ["shared/main.tf:6 error unknown-for-each"]


def test_a_linked_file_belongs_to_the_folder_of_the_link(project):
    project.write(f"-- shared/common.txt --\n{FLAGGED}-- a/main.tf --\n-- b/terraform.tfvars --\nby_id = false\n")
    for folder in "ab":
        os.symlink("../shared/common.txt", f"{folder}/common.tf")
    assert project.check().found == ["a/common.tf:6 error unknown-for-each"]


def test_a_project_reached_through_a_link(project):
    project.write(FAILS)
    os.symlink(project.folder, "../alias")
    assert project.check("../alias").found == ["main.tf:3 error unknown-for-each"]


def test_a_stray_byte_in_a_comment_is_read_and_survives_a_fix(project):
    path = project.folder / "main.tf"
    path.write_bytes(FAILS.replace(".id])", ".id]) # l’été").encode("cp1252"))
    assert project.check().found == ["main.tf:3 error unknown-for-each"]
    assert "# l\ufffd\ufffdt\ufffd" in project.run("check").out
    assert project.run("fix", "--unsafe", "--not-deployed").status == 0
    assert "# l’été".encode("cp1252") in path.read_bytes()


def encoded(encoding):
    return lambda path: path.write_bytes(f"# é\n{FAILS}".encode(encoding))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (encoded("utf-16"), "it is not UTF-8 but UTF-16"),
        (lambda path: path.write_bytes(FAILS.encode("utf-16-le")), "it holds NUL bytes; if it is UTF-16"),
        (lambda path: path.symlink_to(path.name), "too many levels of symbolic links"),
        (lambda path: path.symlink_to("gone"), "it is a link to a file that does not exist"),
        (lambda path: os.mkfifo(path), "it is not a regular file"),
    ],
)
@pytest.mark.parametrize("name", ["bad.tf", "terraform.tfvars"])
def test_an_unreadable_file_is_named_and_other_roots_are_checked(project, make, cause, name):
    project.write(files(bad="", ok=FAILS))
    make(project.folder / "bad" / name)
    result = project.check()
    assert result.found == [f"bad/{name}:1 error unreadable-file", OTHER]
    assert result.messages[0].startswith(f"Cannot read {name}: {cause}")


@pytest.mark.skipif(os.name == "nt" or os.geteuid() == 0, reason="root may read anything")
def test_permissions(project):
    project.write(files(bad=FAILS, closed=FAILS, ok=FAILS))
    os.chmod("bad/main.tf", 0)
    os.chmod("closed", 0)
    result = project.check()
    os.chmod("closed", 0o700)
    assert (result.status, result.found) == (2, ["bad/main.tf:1 error unreadable-file", OTHER])
    assert result.messages[0] == "Cannot read main.tf: permission denied."
    assert result.err == "tfkeys: cannot list closed: Permission denied\n"


def test_a_broken_var_file_leaves_no_default_to_trust(project):
    project.write(FLAGGED + '-- terraform.tfvars.json --\n{"by_id": false,}')
    assert project.check().found == ["terraform.tfvars.json:1 error syntax-error"]


def test_a_loop_of_folders(project):
    project.write(files(bad='module "m" {\n  source = "./loop"\n}\n', ok=FAILS))
    os.symlink("loop", "bad/loop")
    os.symlink("..", "ok/up")
    result = project.check()
    assert result.found == ["bad/main.tf:1 information not-analysed", OTHER]
    assert "symlink loop" in result.messages[0]


@pytest.mark.parametrize("text", ['{"Modules": [', "", "[]", '{"Modules": [{"Key": [], "Dir": 1}]}'])
def test_a_corrupt_manifest(project, text):
    result = project.write(files(bad="", ok=FAILS) + f"-- bad/.terraform/modules/modules.json --\n{text}").check()
    assert result.found == ["bad/.terraform/modules/modules.json:1 error unreadable-file", OTHER]
    assert result.messages[0].startswith("Cannot read modules.json: it is corrupt")


@pytest.mark.parametrize("text", ['{"version": 4, "resources": [', "[]", '{"version": 3}', '{"encrypted_data": ""}'])
def test_a_corrupt_state(project, text):
    result = project.write(f"{FAILS}-- s.json --\n{text}").check("--state", "s.json")
    assert (result.status, result.found) == (2, ["main.tf:3 error unknown-for-each"])
    assert result.err.startswith("tfkeys: cannot use the state s.json: ")


def test_a_syntax_error_does_not_hide_the_rest_of_its_file(project):
    project.write(f"locals {{\n  half = toset([\n}}\n{FAILS}")
    assert project.check().found == ["main.tf:2 error syntax-error", "main.tf:6 error unknown-for-each"]


def test_json_syntax_gives_the_same_finding(project):
    project.write("""\
        -- main.tf.json --
        {"resource": {"terraform_data": {
          "source": {},
          "copy": {"for_each": "${toset([terraform_data.source.id])}"}
        }}}
    """)
    assert project.check().found == ["main.tf.json:3 error unknown-for-each"]
