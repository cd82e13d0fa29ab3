import json

import pytest

from deployments.deployed import BACKEND, ENVIRONMENTS, ZONED, call, zoned_state
from support import editable_workspace, open_workspace, write
from tfkeys.config.state import parse_state
from tfkeys.deployments.names import who_is
from tfkeys.deployments.options import Pulled, StateOptions, Who
from tfkeys.deployments.reach import reached_by
from tfkeys.deployments.states.ledger import deployed
from tfkeys.files.disk import InputError

REMOTE = ZONED + BACKEND


@pytest.fixture
def zones(tmp_path, monkeypatch):
    """For each deployment: the zones in its state, "doubt" if it may have one, or "ask" if one cannot be bound."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)

    def state_file(letters):
        (tmp_path / f"{letters}.json").write_text(zoned_state(letters))
        return str(tmp_path / f"{letters}.json")

    def of(workspace, deployment):
        try:
            state = deployed(workspace, deployment).state
        except InputError as error:
            return "ask" if "--state WHO=FILE" in str(error) else str(error)
        return "doubt" if state is None else "".join(it.key for it in state if it.block.name == "net")

    def zones(fixture, given=(), named=(), not_deployed=(), pulled=None, edited="main.tf"):
        write(tmp_path, fixture)
        states = {name: parse_state(zoned_state(letters)) for name, letters in (pulled or {}).items()}
        options = StateOptions(
            tuple((Who(who, str(tmp_path)), state_file(it)) for who, it in [*named, *(("", it) for it in given)]),
            tuple(Who(who, str(tmp_path)) for who in not_deployed),
            (Pulled(str(tmp_path), states),) if pulled else (),
        )
        workspace = open_workspace(tmp_path, states=options)
        reached = reached_by(workspace, [str(tmp_path / edited)])
        return reached.obstacles or {who_is(it): of(workspace, it) for it in reached.deployments}

    return zones


def test_a_root_with_no_backend_and_no_state_may_still_be_deployed(zones):
    assert zones(ZONED) == {".:default": "doubt"}
    assert zones("-- terraform.tfstate --\n") == {".:default": "doubt"}
    assert zones("", not_deployed=[""]) == {".:default": ""}
    assert zones(f"-- terraform.tfstate --\n{zoned_state('a')}") == {".:default": "a"}


@pytest.mark.parametrize(
    "sign", [BACKEND, "terraform {\n  cloud {}\n}\n", '-- .terraform/terraform.tfstate --\n{"backend": {}}\n']
)
def test_a_local_state_beside_a_backend_proves_nothing(zones, sign):
    assert zones(f"{ZONED}{sign}-- terraform.tfstate --\n{zoned_state('a')}") == {".:default": "doubt"}


def test_a_local_state_that_cannot_be_read_is_an_obstacle(zones):
    assert "cannot use the state terraform.tfstate" in zones(f"{ZONED}-- terraform.tfstate --\n[1")[0]


def test_a_state_goes_to_the_one_deployment_that_accounts_for_it(zones):
    assert zones(REMOTE + ENVIRONMENTS, given=["bcd"]) == {".:prod": "doubt", ".:staging": "bcd"}


@pytest.mark.parametrize("letters", ["bc", "z"], ids=["both", "neither"])
def test_never_to_the_first_that_fits(zones, letters):
    assert zones(REMOTE + ENVIRONMENTS, given=[letters]) == {".:prod": "ask", ".:staging": "ask"}


@pytest.mark.parametrize("who", ["staging", ".:staging", "./:staging"])
def test_naming_its_deployment_settles_it(zones, who):
    assert zones(REMOTE + ENVIRONMENTS, named=[(who, "bc")]) == {".:prod": "doubt", ".:staging": "bc"}


def test_never_to_the_last_that_has_none(zones):
    assert zones(REMOTE + ENVIRONMENTS, given=["bc"], not_deployed=["prod"])[".:staging"] == "ask"
    assert zones(REMOTE + ENVIRONMENTS, given=["bc"], named=[("prod", "abc")])[".:staging"] == "ask"


def test_nor_to_one_whose_arguments_it_contradicts(zones, tmp_path):
    state = json.loads(zoned_state("bcd"))
    state["resources"][0]["instances"][0]["attributes"]["input"] = "from another environment"
    fixture = f"{ZONED}{ENVIRONMENTS}-- terraform.tfstate --\n{json.dumps(state)}"
    assert zones(fixture) == {".:prod": "doubt", ".:staging": "ask"}


@pytest.mark.parametrize("suffix", [".tfbackend", ".hcl", ".conf", ".backend.tfvars", ""])
@pytest.mark.parametrize("folder", ["app/env", "backends", "config"])
def test_each_file_for_backend_config_is_a_deployment(zones, folder, suffix):
    files = "".join(f'-- {folder}/{name}{suffix} --\nkey = "{name}.tfstate"\n' for name in ("dev", "prod"))
    found = zones(f"-- app/main.tf --\n{REMOTE}{files}", edited="app/main.tf")
    assert found == {"app:default": "", "app:dev": "doubt", "app:prod": "doubt"}


def test_a_file_beside_the_root_that_sets_nothing_of_its_backend_is_no_deployment(zones):
    files = "".join(f'-- config/{name}.conf --\naddress = "{name}"\n' for name in ("dev", "prod"))
    assert zones(f"-- app/main.tf --\n{REMOTE}{files}", edited="app/main.tf") == {"app:default": "doubt"}


def test_a_backend_block_that_a_file_only_overrides_has_a_state_of_its_own(zones):
    backend = 'terraform {\n  backend "s3" {\n    key = "dev"\n  }\n}\n'
    found = zones(f'{ZONED}{backend}-- prod.tfbackend --\nkey = "prod"\n', pulled={"default": "a"})
    assert found == {".:default": "ask", ".:prod": "ask"}


def test_init_may_have_recorded_the_backend_in_another_data_folder(tmp_path):
    write(
        tmp_path,
        f'{ZONED}-- .data/terraform.tfstate --\n{{"backend": {{}}}}\n-- terraform.tfstate --\n{zoned_state("a")}',
    )
    workspace = open_workspace(tmp_path, process_environment={"TF_DATA_DIR": ".data"})
    assert deployed(workspace, workspace.deployments(str(tmp_path))[0]).state is None


@pytest.mark.parametrize(
    "text",
    ["", "{}", "[]", '{"version": 4}', '{"format_version": "1.0"}', '{"format_version": "1.0", "valid": true}'],
)
def test_other_json_is_no_empty_state(text):
    with pytest.raises(ValueError, match=r"^it "):
        parse_state(text)


def test_a_state_is_the_deployed_folders_and_not_its_examples(zones):
    found = zones(f"{ZONED}-- examples/basic/main.tf --\n{call('../..')}", given=["a"])
    assert found == {".:default": "a", "examples/basic:default": "doubt"}


def test_a_state_that_fits_two_roots_goes_to_neither(zones):
    fixture = f"-- one/main.tf --\n{REMOTE}-- two/main.tf --\n{REMOTE}"
    assert zones(fixture, given=["a"], edited="one/main.tf") == {"one:default": "ask"}
    assert zones(fixture, named=[("two", "a")], edited="one/main.tf") == {"one:default": "doubt"}


def test_one_set_of_inputs_may_have_several_states(zones):
    assert zones(REMOTE, given=["a", "b"]) == {".:default": "a", ".:b.json": "b"}


def test_a_workspace_goes_with_the_var_file_of_its_name(zones):
    fixture = f'{ZONED}-- prod.tfvars --\nzones = ["a", "b"]\n-- terraform.tfstate.d/prod/terraform.tfstate --\n'
    assert zones(fixture + zoned_state("a")) == {".:default": "", ".:prod": "a"}


def test_a_root_that_cannot_run_without_a_var_file_needs_no_state_of_its_own(zones):
    fixture = REMOTE.replace('  default = ["a"]\n', "") + '-- prod.tfvars --\nzones = ["a"]\n'
    assert zones(fixture) == {".:default": "", ".:prod": "doubt"}


@pytest.mark.parametrize(
    ("who", "expected"),
    [("", ["", ""]), (".", ["", "doubt"]), ("stacks", ["doubt", ""]), ("stacks/prod", ["doubt", ""])],
)
def test_not_deployed_covers_only_whom_it_names(zones, who, expected):
    fixture = f"{call('./it')}{BACKEND}-- stacks/prod/main.tf --\n{call('../../it')}{BACKEND}-- it/main.tf --\n{ZONED}"
    assert list(zones(fixture, not_deployed=[who], edited="it/main.tf").values()) == expected


def test_a_terragrunt_unit_counts_as_deployed(zones):
    fixture = f'-- it/main.tf --\n{ZONED}-- live/terragrunt.hcl --\nterraform {{\n  source = "../it"\n}}\n'
    assert zones(fixture, edited="it/main.tf") == {"live": "doubt"}
    assert zones(fixture, named=[("live", "a")], edited="it/main.tf") == {"live": "a"}
    assert zones(fixture, not_deployed=["live"], edited="it/main.tf") == {"live": ""}


def test_a_pulled_workspace_that_nothing_names_is_a_deployment(zones):
    assert zones(REMOTE, pulled={"default": "", "blue": "a"}) == {".:default": "", ".:blue": "a"}


def test_one_pull_does_not_speak_for_two_environments(zones):
    assert zones(REMOTE + ENVIRONMENTS, pulled={"default": "abc"}) == {".:prod": "abc", ".:staging": "doubt"}
    assert zones(REMOTE + ENVIRONMENTS, pulled={"default": ""}) == {".:prod": "doubt", ".:staging": "doubt"}


def test_an_apply_is_seen_though_no_source_changed(tmp_path):
    write(tmp_path, ZONED)
    workspace = editable_workspace(tmp_path)
    (deployment,) = workspace.snapshot.deployments(str(tmp_path))
    assert deployed(workspace.snapshot, deployment).state is None
    (tmp_path / "terraform.tfstate").write_text(zoned_state("a"))
    workspace.look_at_disk()
    assert len(deployed(workspace.snapshot, deployment).state) == 2


def test_a_local_state_under_another_name(zones):
    assert zones(f"{ZONED}{ENVIRONMENTS}-- live.tfstate --\n{zoned_state('abc')}") == {
        ".:prod": "abc",
        ".:staging": "doubt",
    }


def test_a_move_that_is_not_applied_yet_counts(zones):
    moved = 'moved {\n  from = terraform_data.net["z"]\n  to   = terraform_data.net["d"]\n}\n'
    assert zones(REMOTE + moved + ENVIRONMENTS, given=["z"]) == {".:prod": "doubt", ".:staging": "z"}
