"""Which arguments replace a resource, and what an update in place leaves unknown."""

import pytest

from providers.fakes import Blocks, request
from tfkeys.providers.catalog import Catalog
from tfkeys.providers.changes.updates import AfterUpdate

KEPT, UNKNOWN = AfterUpdate.KEPT, AfterUpdate.UNKNOWN


@pytest.mark.parametrize(
    ("type_name", "written", "argument", "expected"),
    [
        ("terraform_data", {}, "triggers_replace", True),
        ("terraform_data", {}, "input", False),
        ("null_resource", {}, "triggers", True),
        ("random_id", {"byte_length": 4}, "byte_length", True),
        ("time_sleep", {}, "create_duration", False),
        ("tls_self_signed_cert", {}, "early_renewal_hours", False),
        # Computed, so that taking it out may leave it as it is.
        ("time_static", {"rfc3339": "2030-01-01T00:00:00Z"}, "rfc3339", True),
        ("time_static", {}, "rfc3339", None),
        ("time_static", {"rfc3339": None}, "rfc3339", None),
        ("tls_self_signed_cert", {"subject": Blocks({"common_name": "a"})}, "subject.common_name", True),
        ("random_id", {}, "no_such_argument", None),
        ("random_id", {}, "keepers.inside", None),
        ("acme_thing", {}, "name", None),
    ],
)
def test_replacement(type_name, written, argument, expected):
    assert Catalog().forces_replacement(request(type_name, written), argument) is expected


@pytest.mark.parametrize(
    ("type_name", "attribute", "changed", "expected"),
    [
        ("terraform_data", "id", ["input"], KEPT),
        ("terraform_data", "output", ["input"], UNKNOWN),
        ("github_team", "slug", ["description", "name"], UNKNOWN),
        ("github_team", "slug", ["description"], KEPT),
        ("github_team", "slug", ["added_in_a_later_release"], None),
        ("github_team", "node_id", ["name"], KEPT),
        ("helm_release", "id", ["values"], UNKNOWN),
        ("time_offset", "day", ["offset_days"], None),
        ("acme_thing", "id", ["name"], KEPT),
        ("acme_thing", "url", ["name"], None),
    ],
)
def test_an_attribute_after_an_update(type_name, attribute, changed, expected):
    assert Catalog().after_update(request(type_name), attribute, changed) is expected


@pytest.mark.parametrize("version", [(5, 90, 0), None])
def test_the_clouds(version):
    def replaces(type_name, argument):
        return Catalog().forces_replacement(request(type_name, {argument: "x"}, version=version), argument)

    assert [replaces("aws_subnet", name) for name in ("cidr_block", "tags")] == [True, False]
    assert replaces("aws_instance", "user_data") is None
