"""Data sources, ephemeral resources and imported resources."""

import pytest

from providers.fakes import LATER, Blocks, plain, planned
from tfkeys.providers.request import Phase
from tfkeys.values.provenance import CauseKind


@pytest.mark.parametrize(
    ("path", "phase", "why"),
    [
        ("data.aws_partition.partition", Phase.READ, CauseKind.DATA_RESULT),
        ("data.terraform_remote_state.outputs", Phase.READ, CauseKind.DATA_RESULT),
        ("data.acme_thing.id", Phase.READ, CauseKind.DATA_RESULT),
        ("aws_vpc.id", Phase.EXISTS, CauseKind.EXISTING),
        ("aws_vpc.tags_all", Phase.EXISTS, CauseKind.EXISTING),
        ("aws_s3_bucket.versioning", Phase.EXISTS, CauseKind.EXISTING),
        ("acme_thing.id", Phase.EXISTS, CauseKind.EXISTING),
    ],
)
def test_what_terraform_reads_is_opaque(path, phase, why):
    value = planned(path, phase=phase)
    assert (plain(value), value.data.cause.kind) == ("opaque", why)


def test_a_read_keeps_its_arguments_but_not_its_filters():
    assert plain(planned("data.aws_iam_role.name", {"name": "app"}, phase=Phase.READ)) == "app"
    assert plain(planned("data.aws_vpc.tags", {"tags": {"a": "b"}}, phase=Phase.READ)) == "opaque"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("data.aws_subnets.ids", "unknown"),
        ("data.aws_subnets.id", "unknown"),
        ("data.aws_subnets.filter", []),
        ("data.aws_subnets.tags", {"a": "1", "b": "unknown"}),
        ("data.aws_iam_policy_document.version", None),
        ("data.terraform_remote_state.outputs", "unknown"),
        ("ephemeral.random_password.result", "unknown"),
    ],
)
def test_a_deferred_read_has_only_its_configuration(path, expected):
    assert plain(planned(path, {"tags": {"a": "1", "b": LATER}}, phase=Phase.DEFERRED)) == expected


def test_a_deferred_read_leaves_computed_attributes_of_its_blocks_unknown():
    written = {"metadata": Blocks({"name": "app"})}
    (metadata,) = plain(planned("data.kubernetes_service_v1.metadata", written, phase=Phase.DEFERRED))
    assert (metadata["name"], metadata["namespace"], metadata["uid"]) == ("app", None, "unknown")


@pytest.mark.parametrize("phase", [Phase.READ, Phase.DEFERRED])
def test_results_are_marked(phase):
    assert planned("data.aws_ssm_parameter.value", phase=phase).marks.sensitive.kind is CauseKind.MARKED


def test_an_imported_resource_keeps_its_arguments():
    assert plain(planned("aws_iam_role.name", {"name": "app"}, phase=Phase.EXISTS)) == "app"
    assert plain(planned("aws_iam_role.name", {"name": ""}, phase=Phase.EXISTS)) == "opaque"
    assert plain(planned("aws_vpc.tags", {"tags": {"a": LATER}}, phase=Phase.EXISTS)) == "unknown"
