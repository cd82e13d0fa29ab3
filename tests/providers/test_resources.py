"""New resources. The expected values are those of real plans."""

import pytest

from providers.fakes import HIDDEN, LATER, SECRET, Blocks, one_of, plain, planned, request, value_of
from tfkeys.providers.catalog import Catalog
from tfkeys.values.provenance import CauseKind
from tfkeys.values.types import NUMBER, STRING, list_of, map_of, set_of
from tfkeys.values.value import NOT_NULL, NULL, Refinement, opaque, unknown

CAUSE = LATER.data.cause


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("aws_vpc.id", "unknown"),
        ("aws_vpc.cidr_block", "unknown"),
        ("aws_vpc.instance_tenancy", "default"),
        ("aws_vpc.tags", None),
        ("aws_iam_role.max_session_duration", 3600),
        ("aws_s3_bucket.versioning", "unknown"),
        ("aws_eks_cluster.encryption_config", []),
        ("aws_eks_cluster.timeouts", None),
        ("azurerm_virtual_network.subnet", "unknown"),
        ("azurerm_storage_account.account_kind", "StorageV2"),
        ("google_storage_bucket.storage_class", "STANDARD"),
        ("kubernetes_service_v1.status", "unknown"),
        ("random_password.special", True),
        ("local_file.file_permission", "0777"),
        ("tls_private_key.rsa_bits", 2048),
    ],
)
def test_unset(path, expected):
    assert plain(planned(path)) == expected


def test_an_unknown_has_its_type_and_origin_and_no_refinement():
    value = planned("aws_vpc.id")
    assert (value.type, value.never_null) == (STRING, False)
    assert (value.data.cause.kind, value.data.cause.message) == (CauseKind.COMPUTED, "id")


@pytest.mark.parametrize(
    ("path", "given", "expected"),
    [
        ("aws_iam_role.name", "app", "app"),
        ("aws_iam_role.name", 7, "7"),
        ("aws_iam_role.name", None, "unknown"),
        ("aws_iam_role.name", "", "unknown"),
        ("aws_iam_role.name", HIDDEN, "opaque"),
        ("aws_iam_role.name", ["not a string"], "opaque"),
        ("aws_iam_role.name", one_of("app", None), ("app", "unknown")),
        ("aws_iam_role.path", None, "/"),
        ("aws_iam_role.assume_role_policy", '{ "Version": "2012-10-17" }', "opaque"),
        ("aws_iam_role.assume_role_policy", LATER, "unknown"),
        ("aws_kms_key.policy", "{}", "opaque"),
        ("aws_route53_record.name", "WWW.example.com.", "www.example.com"),
        ("azurerm_resource_group.location", "West Europe", "westeurope"),
        ("azurerm_resource_group.location", HIDDEN, "opaque"),
        ("google_storage_bucket.location", "us", "US"),
        ("aws_lb.subnets", ["b", "a", "b"], ["a", "b"]),
        ("aws_vpc.tags", {}, None),
        ("aws_vpc.tags", {"a": HIDDEN}, {"a": "opaque"}),
        ("aws_vpc.tags", {"a": "1", "b": LATER}, "unknown"),
        ("aws_vpc.tags", {"a": one_of("1", LATER)}, ("opaque", ("unknown", "opaque"))),
        ("null_resource.triggers", {"a": "1", "b": LATER}, {"a": "1", "b": "unknown"}),
        ("aws_db_instance.password_wo", "secret", None),
    ],
)
def test_configured(path, given, expected):
    assert plain(planned(path, {path.partition(".")[2]: given})) == expected


def test_an_argument_takes_the_type_of_the_schema():
    assert planned("aws_lb.subnets", {"subnets": ["a"]}).type == set_of(STRING)
    assert planned("aws_vpc.tags", {"tags": NULL}).type == map_of(STRING)


def test_refinements_are_lost():
    name = unknown(STRING, CAUSE, Refinement(True, "app-"))
    assert planned("aws_iam_role.name", {"name": name}).data.refinement == Refinement()


def test_a_collection_that_turns_unknown_leads_back_to_its_element():
    cause = planned("aws_vpc.tags", {"tags": {"a": LATER}}).data.cause
    assert [step.kind for step in cause.chain()] == [CauseKind.COMPUTED, CauseKind.PROVIDER]
    assert cause.origin is CAUSE


def test_only_what_is_needed_is_evaluated():
    asked = request("aws_subnet", {"cidr_block": "10.0.0.0/24", "vpc_id": LATER, "tags": {"a": "b"}})
    Catalog().attribute(asked, "id")
    Catalog().attribute(asked, "cidr_block")
    assert asked.body.evaluated == ["cidr_block"]


def test_a_block_has_defaults_and_computed_attributes():
    (config,) = plain(planned("aws_eks_cluster.vpc_config", {"vpc_config": Blocks({"subnet_ids": ["a"]})}))
    assert config["subnet_ids"] == ["a"]
    assert config["endpoint_public_access"] is True
    assert config["security_group_ids"] is None
    assert config["cluster_security_group_id"] == "unknown"


def test_a_nested_origin_has_the_dotted_path():
    metadata = planned("kubernetes_namespace_v1.metadata", {"metadata": Blocks({"name": "app"})})
    assert metadata.data[0].data["uid"].data.cause.message == "metadata.uid"


@pytest.mark.parametrize("form", [Blocks, lambda rule: [rule]])
def test_an_attribute_may_be_written_as_blocks(form):
    rule = {"from_port": "443", "to_port": 443, "protocol": "TCP", "security_groups": [LATER]}
    ingress = planned("aws_security_group.ingress", {"ingress": form(rule)})
    assert ingress.kind == "set"
    assert plain(ingress) == [
        {
            "cidr_blocks": [],
            "description": "",
            "from_port": 443,
            "ipv6_cidr_blocks": [],
            "prefix_list_ids": [],
            "protocol": "tcp",
            "security_groups": "unknown",
            "self": False,
            "to_port": 443,
        }
    ]


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        (Blocks(), []),
        (Blocks(hidden_by=unknown(list_of(STRING), CAUSE, NOT_NULL)), "unknown"),
        (Blocks(hidden_by=opaque(list_of(NUMBER), CAUSE)), "opaque"),
        (Blocks(hidden_by=one_of(LATER, [])), (("unknown", "opaque"), "opaque")),
    ],
)
def test_dynamic_blocks(blocks, expected):
    assert plain(planned("aws_eks_cluster.encryption_config", {"encryption_config": blocks})) == expected


def test_an_unknown_dynamic_block_that_terraform_expands_once_is_opaque():
    hidden = Blocks(hidden_by=LATER)
    assert plain(planned("aws_security_group.egress", {"egress": hidden})) == "opaque"
    assert plain(planned("tls_cert_request.subject", {"subject": hidden}, engine="terraform-0.13")) == "opaque"


def test_marks_of_the_configuration_stay():
    tags = planned("aws_vpc.tags", {"tags": {"a": value_of("1").marked(SECRET), "b": "2"}})
    assert (tags.marks, tags.data["a"].marks, tags.data["b"].marks) == (None, SECRET, None)
    assert planned("aws_iam_role.path", {"path": NULL.marked(SECRET)}).marks == SECRET


def test_the_schema_marks_known_null_and_unknown_attributes():
    for value in (
        planned("random_password.result"),
        planned("aws_db_instance.password"),
        planned("aws_db_instance.password", {"password": "x"}),
    ):
        assert value.marks.sensitive.kind is CauseKind.MARKED


def test_a_sensitive_attribute_marks_its_set_but_not_its_list():
    users = planned("aws_mq_broker.user", {"user": Blocks({"username": "a", "password": "b"})})
    assert users.marks.sensitive.message == "user.password"
    ldap = planned("aws_mq_broker.ldap_server_metadata", {"ldap_server_metadata": Blocks({"role_base": "a"})})
    assert ldap.marks is None
    assert ldap.data[0].data["service_account_password"].marks is not None


def test_an_unknown_block_has_no_marks():
    assert planned("aws_mq_broker.user", {"user": Blocks(hidden_by=LATER)}).marks is None
