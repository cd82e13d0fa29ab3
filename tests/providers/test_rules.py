"""Attributes that hang on another argument, on the provider block, or on a release."""

import pytest

from providers.fakes import HIDDEN, LATER, SECRET, Blocks, one_of, plain, planned, value_of
from tfkeys.values.types import NUMBER, STRING, object_of
from tfkeys.values.value import Refinement, unknown

AWS_3, AWS_4, AWS_5 = (3, 74, 1), (4, 67, 0), (5, 100, 0)


@pytest.mark.parametrize(
    ("tags", "defaults", "version", "expected"),
    [
        (None, None, AWS_5, "unknown"),
        ({}, None, None, "unknown"),
        ({"a": "1"}, None, AWS_5, {"a": "1"}),
        ({"a": "1", "b": None}, None, AWS_5, {"a": "1"}),
        (None, {"d": "1"}, AWS_5, {"d": "1"}),
        ({"a": "1", "d": "2"}, {"d": "1"}, AWS_3, {"a": "1", "d": "2"}),
        ({"a": HIDDEN}, None, AWS_5, {"a": "opaque"}),
        ({"a": ""}, {"d": "1"}, AWS_5, "unknown"),
        ({"a": LATER}, {"d": "1"}, AWS_5, "unknown"),
        ({"a": LATER}, {"d": "1"}, AWS_4, "opaque"),
        ({"a": LATER}, None, AWS_4, "unknown"),
        ({"a": "1"}, {"d": LATER}, AWS_5, "opaque"),
        (one_of({"a": "1"}, None), None, AWS_5, ({"a": "1"}, "unknown")),
    ],
)
def test_tags_all(tags, defaults, version, expected):
    settings = {"default_tags": Blocks({"tags": defaults})} if defaults else {}
    assert plain(planned("aws_vpc.tags_all", {"tags": tags}, settings=settings, version=version)) == expected


def test_tags_all_of_a_plugin_framework_resource_can_be_empty():
    assert plain(planned("aws_vpc_security_group_ingress_rule.tags_all")) == {}


def test_tags_all_has_no_marks():
    assert planned("aws_vpc.tags_all", {"tags": value_of({"a": "1"}).marked(SECRET)}).flags == 0


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, ["a.example"]),
        ({"subject_alternative_names": ["*.a.example", "a.example"]}, ["*.a.example", "a.example"]),
        ({"subject_alternative_names": ["b.example", LATER]}, ["a.example"]),
        ({"domain_name": HIDDEN}, ["opaque"]),
        ({"domain_name": LATER}, "unknown"),
        ({"domain_name": LATER, "subject_alternative_names": ["b.example"]}, ["b.example", "unknown"]),
        ({"validation_method": "EMAIL"}, "unknown"),
        ({"validation_method": HIDDEN}, "opaque"),
    ],
)
def test_domains_of_a_certificate(changes, expected):
    written = {"domain_name": "a.example", "validation_method": "DNS"} | changes
    options = plain(planned("aws_acm_certificate.domain_validation_options", written))
    if isinstance(options, list):
        assert {option["resource_record_name"] for option in options} == {"unknown"}
        options = [option["domain_name"] for option in options]
    assert options == expected


@pytest.mark.parametrize(("version", "expected"), [(AWS_3, ["b.example"]), (AWS_4, ["a.example", "b.example"])])
def test_alternative_names_gain_the_domain(version, expected):
    written = {"domain_name": "a.example", "subject_alternative_names": ["b.example"]}
    assert plain(planned("aws_acm_certificate.subject_alternative_names", written, version=version)) == expected


@pytest.mark.parametrize(
    ("written", "version", "expected"),
    [
        ({"account_id": "ci"}, (6, 13, 0), "serviceAccount:ci@demo.iam.gserviceaccount.com"),
        ({"account_id": "ci", "project": "own"}, None, "serviceAccount:ci@own.iam.gserviceaccount.com"),
        ({"account_id": "ci"}, (6, 12, 0), "unknown"),
        ({"account_id": HIDDEN}, None, "opaque"),
        ({"account_id": LATER}, None, "unknown"),
        ({"account_id": "ci", "project": LATER}, None, "unknown"),
    ],
)
def test_member_of_a_service_account(written, version, expected):
    member = planned("google_service_account.member", written, version=version, settings={"project": "demo"})
    assert plain(member) == expected


@pytest.mark.parametrize(
    ("path", "version", "settings", "expected"),
    [
        ("google_compute_network.project", None, {"project": "demo"}, "demo"),
        ("google_compute_network.project", None, None, "opaque"),
        ("google_compute_network.project", (4, 84, 0), {"project": "demo"}, "unknown"),
        ("aws_vpc.region", (6, 0, 0), {"region": "eu-west-1"}, "eu-west-1"),
        ("aws_s3_bucket.region", (6, 0, 0), {"region": "eu-west-1"}, "eu-west-1"),
        ("aws_s3_bucket.region", AWS_5, {"region": "eu-west-1"}, "unknown"),
    ],
)
def test_settings_of_the_provider(path, version, settings, expected):
    assert plain(planned(path, version=version, settings=settings)) == expected


def test_google_labels():
    assert plain(planned("google_storage_bucket.effective_labels", {"labels": {"a": "1"}})) == "opaque"
    assert plain(planned("google_storage_bucket.effective_labels", {"labels": {"a": LATER}})) == "unknown"


@pytest.mark.parametrize(
    ("given", "id_", "year"),
    [
        ("2020-01-01T00:00:00Z", "2020-01-01T00:00:00Z", "opaque"),
        (None, "unknown", "unknown"),
        (LATER, "unknown", "unknown"),
    ],
)
def test_time_static(given, id_, year):
    assert [plain(planned(f"time_static.{name}", {"rfc3339": given})) for name in ("id", "year")] == [id_, year]


def test_a_name_from_a_prefix_is_unknown():
    assert plain(planned("aws_security_group.name", {"name_prefix": "app-"})) == "unknown"


@pytest.mark.parametrize(("engine", "refined"), [("terraform-1.5", False), ("terraform-1.6", True), ("tofu-1.6", True)])
def test_id_of_terraform_data(engine, refined):
    value = planned("terraform_data.id", engine=engine)
    assert (plain(value), value.type, value.never_null) == ("unknown", STRING, refined)


def test_input_of_terraform_data_keeps_its_refinements():
    given = unknown(STRING, LATER.data.cause, Refinement(True, "app-"))
    assert planned("terraform_data.input", {"input": given}).data.refinement == Refinement(True, "app-")


def test_output_of_terraform_data():
    output = planned("terraform_data.output", {"input": {"a": 1}})
    assert (plain(output), output.type) == ("unknown", object_of({"a": NUMBER}))
    assert planned("terraform_data.output").is_null
    assert plain(planned("terraform_data.input", {"input": {"a": LATER}})) == {"a": "unknown"}
