import pytest

from tfkeys.config.engine_choice import detect_engine
from tfkeys.config.plan_arguments import VarFileOption, VarOption, options_from_environment
from tfkeys.engines import parse_engine
from tfkeys.syntax.files import parse_file


def chosen(version_files, **constraints):
    texts = {f"/r/{name}.tf": f'terraform {{\n  required_version = "{it}"\n}}\n' for name, it in constraints.items()}
    blocks = [block for path, text in texts.items() for block in parse_file(path, text).body.blocks]
    return str(detect_engine(version_files, blocks, False)[0])


@pytest.mark.parametrize(
    ("name", "text", "engine"),
    [
        ("mise.toml", '[tools]\nnode = "22"\nterraform = "1.5.7"\n', "terraform-1.5.7"),
        ("mise.toml", '[tools]\nterraform = "1.9"\n', "terraform-1.9.8"),
        ("mise.toml", '[tools]\nterraform = ["1.3.2", "1.9"]\n', "terraform-1.3.2"),
        (".mise.toml", '[tools]\n"aqua:opentofu/opentofu" = { version = "1.8.1" }\n', "tofu-1.8.1"),
        ("mise.toml", '[tools]\nopentofu = "latest"\n', "tofu-1.11.5"),
        ("mise.toml", "[tools\n", "terraform-1.15.5"),
        (".terraform-version", "latest:^1.5\r\n", "terraform-1.5.7"),
        (".terraform-version", "latest:^0\\.14\\.[0-3]$", "terraform-0.14.3"),
        (".terraform-version", "latest:^(", "terraform-1.15.5"),
        (".terraform-version", "# pinned\nmin-required\n", "terraform-0.13.3"),
        (".terraform-version", "1", "terraform-1.15.5"),
        (".terraform-version", "0", "terraform-0.15.5"),
        (".terraform-version", "1.16", "terraform-1.16.0"),
        (".terraform-version", "19.0.0", "terraform-1.15.5"),
        (".tool-versions", "terraform 1 # any\n", "terraform-1.15.5"),
    ],
)
def test_version_files(name, text, engine):
    assert chosen({f"/r/{name}": text}, main=">= 0.13.3") == engine


def test_a_pin_that_is_too_old_for_required_version_is_passed_over():
    assert chosen({"/r/.tool-versions": "terraform 1.1.7\n"}, main="~> 1.9.0") == "terraform-1.9.8"


def test_a_nearer_file_that_names_other_tools_does_not_hide_the_next():
    assert chosen({"/r/a/.tool-versions": "nodejs 20\n", "/r/.tool-versions": "terraform 1.4.2\n"}) == "terraform-1.4.2"


def test_an_override_replaces_required_version_where_another_file_adds_to_it():
    assert chosen({}, main="~> 1.3.0", z_override="~> 1.9.0") == "terraform-1.9.8"
    assert chosen({}, main="~> 1.3.0", other=">= 1.0") == "terraform-1.3.10"


def test_a_root_that_needs_a_newer_release_than_was_run_gets_it():
    assert chosen({}, main=">= 1.16") == "terraform-1.16.0"


@pytest.mark.parametrize("name", ["terraform-19.0", "terraform-2.0", "terraform-1.150", "terraform-0.16", "tofu-1.99"])
def test_an_engine_that_does_not_exist_is_refused(name):
    with pytest.raises(ValueError, match="unknown engine"):
        parse_engine(name)


def test_tf_cli_args_are_split_as_a_shell_would_and_come_after_those_for_plan():
    environment = {"TF_CLI_ARGS": "-no-color -var 'a=b c'", "TF_CLI_ARGS_plan": '--var-file="x y.json" -var=n=1=2'}
    assert options_from_environment(environment) == [
        VarFileOption("x y.json"),
        VarOption("n", "1=2"),
        VarOption("a", "b c"),
    ]


@pytest.mark.parametrize("text", ["-var 'a=b", "-var", "-var a", "-var-file="])
def test_faulty_tf_cli_args_are_named(text):
    with pytest.raises(ValueError, match="cannot use TF_CLI_ARGS_plan"):
        options_from_environment({"TF_CLI_ARGS_plan": text})


def detected(files, version_files=None, **evidence):
    blocks = [block for name, text in files.items() for block in parse_file(f"/r/{name}", text).body.blocks]
    return detect_engine(version_files or {}, blocks, False, **evidence)[0]


LANGUAGE = 'language {\n  compatible_with { opentofu = "%s" }\n}\n'


def test_a_language_block_is_given_as_the_reason_for_the_engine():
    blocks = parse_file("/r/a.tf", LANGUAGE % ">= 1.12").body.blocks
    assert detect_engine({}, blocks, False)[1] == "the language block"


@pytest.mark.parametrize(
    ("files", "engine"),
    [
        ({"a.tf": LANGUAGE % ">= 1.13"}, "tofu-1.13.0"),
        ({"a.tf": "language {}\n"}, "tofu-1.12.0"),
        ({"a.tofu": LANGUAGE % ">= 1.12", "b.tf": 'terraform { required_version = "~> 1.5.0" }\n'}, "tofu-1.12.0"),
        ({"a.tf": "language {}\n", "b.tofu": 'terraform { required_version = ">= 1.13" }\n'}, "tofu-1.13.0"),
        ({"a.tf": "terraform {\n  encryption {}\n}\n"}, "tofu-1.11.5"),
    ],
)
def test_blocks_that_only_opentofu_reads_choose_it(files, engine):
    assert str(detected(files)) == engine
    assert str(detected(files, {"/.terraform-version": "1.15.5"})) == engine


def test_the_engine_says_what_was_only_assumed_about_it():
    assert detected({})[2:] == (True, True)
    assert detected({}, uses_terraform=True)[2:] == (True, False)
    assert detected({}, {"/r/.terraform-version": "latest"})[2:] == (True, False)
    assert detected({}, {"/r/.terraform-version": "1.9.8"})[2:] == (False, False)
    assert detected({"a.tf": 'terraform { required_version = "~> 1.5.0" }\n'})[2:] == (True, False)
