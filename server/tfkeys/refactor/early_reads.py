"""Whether a data source may be read before the resources that it now waits for have been applied."""

import os
import re
from collections.abc import Sequence

from tfkeys.config.addresses import Address
from tfkeys.evaluation.graph import Vertex, ancestors, is_resource
from tfkeys.evaluation.modules import some_scopes_of
from tfkeys.evaluation.probing import bindings_at, values_at
from tfkeys.evaluation.scopes import Module
from tfkeys.refactor.cursor import Cursor, attribute_cursor
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.outline import Block

# These only work on their own arguments, or tell who and where the provider is.
LOOKS_NOTHING_UP = frozenset(
    {
        *("aws_arn", "aws_availability_zones", "aws_caller_identity", "aws_canonical_user_id", "aws_default_tags"),
        *("aws_elb_service_account", "aws_iam_policy_document", "aws_iam_session_context", "aws_partition"),
        *("aws_region", "aws_regions", "aws_service", "aws_service_principal"),
        *("azuread_client_config", "azurerm_client_config", "azurerm_subscription"),
        *("google_client_config", "google_client_openid_userinfo", "google_iam_policy"),
        *("cloudinit_config", "null_data_source", "template_cloudinit_config", "template_file", "tls_public_key"),
    }
)
# The only resources that change the result of one of those.
_OPT_INS = {"aws_availability_zones": "aws_ec2_availability_zone_group", "aws_regions": "aws_account_region"}
# These mostly read the cloud's own catalogues. Only resources whose types start like this can add to them.
_CATALOGUES = {
    "aws_ami": ("aws_ami", "aws_imagebuilder_"),
    "aws_ec2_instance_type": (),
    "aws_eks_addon_version": (),
    "aws_ssm_parameter": ("aws_ssm_parameter", "aws_cloudformation_"),
    "google_compute_image": ("google_compute_image", "google_project"),
    "google_compute_zones": ("google_project",),
    "google_container_engine_versions": ("google_project",),
}
_FILES = ("local_file", "local_sensitive_file")
# These write files, or run programs, with no provisioner.
_WRITE_ANYWHERE = ("ansible_", "archive_", "shell_")
# Without a provisioner, these change nothing outside the state.
_ONLY_IN_STATE = ("null_resource", "terraform_data", "time_static", "random_", "tls_")
# These write no file but those that their arguments name. Any other program could write anywhere.
_PLAIN_COMMANDS = frozenset({"cat", "date", "echo", "mkdir", "printf", "sleep", "test", "touch", "true"})


def why_it_must_wait(
    module: Module, address: Address, awaited: Sequence[Vertex], was_told_to: bool = False
) -> str | None:
    """None if the data source reads the same at any time. `was_told_to` says that it has its own `depends_on`."""
    if address.type in LOOKS_NOTHING_UP:
        above = ancestors(awaited) if address.type in _OPT_INS else ()
        opt_in = next((it for _, it in above if it.type == _OPT_INS[address.type]), None)
        return f"{address} may read what {opt_in} makes" if opt_in else None
    paths = _filenames((module, address)) if address.type in _FILES else []
    if not all(isinstance(it, str) for path in paths for it in _in_each_instance(path, f"file({path.text})")):
        return f"{address} reads a file that is not there until something has been applied"
    for writer in ancestors(awaited):
        runs_a_program = writer[1].type == "external" or (paths and writer[1].type.startswith(_WRITE_ANYWHERE))
        if runs_a_program and writer[0].address_of(writer[1]) != module.address_of(address):
            return f"{address} may read what the program of {writer[1]} makes"
        if not is_resource(writer):
            continue
        block = writer[0].declared_block(writer[1])
        if writer[1].type.startswith(_ONLY_IN_STATE) and not block.nested("provisioner"):
            continue
        makers = _CATALOGUES.get(address.type)
        if makers is not None and not (was_told_to or writer[1].type.startswith(makers) or block.nested("provisioner")):
            continue
        if paths and not any(
            _could_write(writer, str(name), was_told_to or "path.module" not in path.text)
            for path in paths
            for name in _in_each_instance(path, path.text)
        ):
            continue
        return f"{address} may read what {writer[1]} makes"
    return None


def _filenames(block: Vertex) -> list[Cursor]:
    """One for each instance of its module."""
    return list(filter(None, (attribute_cursor(it, block[1], "filename") for it in some_scopes_of(block[0]))))


def _in_each_instance(place: Cursor, text: str) -> list[object]:
    """What an expression would give in a block's argument."""
    tree, instances = parse_expression(text), bindings_at(place.scope, place.address, place.attribute)
    found = [it for _, given in instances for it in values_at(place.scope, place.attribute, given, place.node, tree)]
    return [it.data for it in found or [place.value_of(text)]]


def _could_write(resource: Vertex, path: str, suspect_scripts: bool) -> bool:
    """A file that a module keeps in its own folder is spared by simple commands that do not name it."""
    block = resource[0].declared_block(resource[1])
    if resource[1].type in _FILES:
        is_repeated = {"count", "for_each"} & block.attributes.keys()
        others = [] if is_repeated else [it.value.data for it in _filenames(resource)]
        if not others or any(
            not isinstance(it, str) or os.path.basename(it) == os.path.basename(path) for it in others
        ):
            return True
    return any(suspect_scripts or not _plainly_spares(it, path) for it in block.nested("provisioner"))


def _plainly_spares(provisioner: Block, path: str) -> bool:
    command = provisioner.literal("command")
    if not isinstance(command, str) or "interpreter" in provisioner.attributes or os.path.basename(path) in command:
        return False
    programs = {step.split()[0] for step in re.split(r"[;&|\n]", command) if step.strip()}
    return programs <= _PLAIN_COMMANDS and not re.search(r"[$`*?(\[]", command)


def may_write_files(resource: Vertex) -> bool:
    module, address = resource
    return address.type.startswith((*_FILES, *_WRITE_ANYWHERE)) or bool(
        module.declared_block(address).nested("provisioner")
    )
