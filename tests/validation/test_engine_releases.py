"""What is certain about the language depends on how much is known of the engine's release."""

from support import check

ENABLED = 'resource "terraform_data" "a" {\n  lifecycle { enabled = true } %s\n}\n'


def test_what_only_opentofu_has_is_a_warning_until_the_project_names_its_engine(tmp_path):
    (finding,) = check(tmp_path, ENABLED % "# warning: invalid-structure", engine=None)
    assert "OpenTofu accepts this" in finding.message
    pinned = "-- .terraform-version --\n1.15.5\n"
    (finding,) = check(tmp_path, ENABLED % "# error: invalid-structure" + pinned, engine=None)
    assert "It needs OpenTofu 1.11 or later." in finding.message


def test_a_later_releases_argument_is_a_mistake_only_if_that_release_is_ruled_out(tmp_path):
    resource = 'resource "terraform_data" "a" {\n  lifecycle { destroy = false } %s\n}\n'
    check(tmp_path, resource % "", engine=None)
    check(tmp_path, resource % "# error: invalid-structure" + 'terraform { required_version = "~> 1.5.0" }\n', None)


def test_a_release_that_tfkeys_does_not_know_may_have_new_names(tmp_path):
    check(
        tmp_path,
        """
        workflow "a" {}                     # warning: invalid-structure
        variable "a" { secret = true }      # warning: invalid-structure
        locals { a = from_the_future(1) }   # warning: unknown-function
        """,
        "terraform-1.18",
    )


def test_no_release_will_allow_a_duplicate(tmp_path):
    check(tmp_path, 'variable "a" {}\nvariable "a" {} # error: invalid-structure\n', "terraform-1.18")


def test_a_language_block_chooses_opentofu(tmp_path):
    language = 'language {\n  compatible_with { opentofu = ">= 1.12" }\n}\n'
    check(tmp_path, language + ENABLED % "" + "-- .terraform-version --\n1.15.5\n", engine=None)


def test_without_a_pin_a_required_version_fails_only_against_another(tmp_path):
    fixture = """
        terraform { required_version = "~> 1.5.0" }
        module "a" { source = "./a" }
        -- a/main.tf --
        terraform { required_version = "%s" } %s
        """
    check(tmp_path, fixture % (">= 1.3", ""), engine=None)
    check(tmp_path, fixture % (">= 1.9", "# error: unmet-version"), engine=None)
