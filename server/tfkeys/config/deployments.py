"""Defines a deployment: a root module with one set of variable values and one workspace."""

from typing import Any, NamedTuple


class Assignment:
    """A value given to a root module's variable. It is text as `-var` takes it, plain data, an Attribute or a Value."""

    __slots__ = ("name", "value")

    def __init__(self, name: str, value: Any) -> None:
        self.name = name
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Assignment) and (self.name, self.value) == (other.name, other.value)

    def __hash__(self) -> int:
        # The value may be a list or a dict, which have no hash.
        return hash(self.name)


class Deployment(NamedTuple):
    """A root module with one set of inputs, such as `prod.tfvars`. Each deployment has a Terraform state of its own."""

    root: str
    # The environment's name, or the folder of the Terragrunt unit. Empty for a root as it stands.
    name: str = ""
    # None where nobody chose one, so that `default` is only assumed.
    workspace: str | None = None
    var_files: tuple[str, ...] = ()
    variables: tuple[Assignment, ...] = ()
    # The table of `.tfkeys.toml` that it comes from. One with a glob makes many deployments.
    entry: str = ""
    # The `terragrunt.hcl` that runs it.
    unit: str = ""
    # True if the root may not have this workspace at all.
    is_optional: bool = False
    # False for a deployment to which `--var-file` does not apply, since it stands for another choice of files.
    takes_given_var_files: bool = True
    # True for a `run` block of a test, which starts from an empty state every time.
    is_test_run: bool = False
    # The variables that the pipeline supplies, as by `TF_VAR_`. tfkeys does not have their values.
    outside_variables: tuple[str, ...] = ()
