import pytest

from cli.samples import DOWNLOADED, FAILS, FLAGGED, PLANS, files

SITE = "  for_each = toset([terraform_data.source.id])"


@pytest.mark.parametrize(
    "line",
    [
        f"{SITE} # tfkeys-ignore: unknown-for-each",
        f"{SITE} // tfkeys-ignore: unknown-for-each applied in two steps",
        f"  # tfkeys-ignore: unknown-for-each\n  # The reason goes on.\n\n{SITE}",
        f"  # tfkeys-ignore: unknown-for-each\r\n{SITE}\r",
        f"{SITE}\n  # tfkeys-ignore-file: unknown-for-each",
        "  # tfkeys-ignore: unknown-for-each\n  for_each = toset([\n    terraform_data.source.id,\n  ])",
    ],
)
def test_a_comment_silences_its_finding(project, line):
    result = project.write(FAILS.replace(SITE, line)).check()
    assert (result.status, result.found) == (0, [])


def test_a_comment_covers_one_line_of_one_file(project):
    second = f'resource "terraform_data" "other" {{\n{SITE}\n}}\n'
    project.write(FAILS.replace(SITE, f"{SITE} # tfkeys-ignore: unknown-for-each") + second)
    assert project.check().found == ["main.tf:6 error unknown-for-each"]


def test_a_site_in_a_downloaded_module_is_silenced_at_its_blame(project):
    project.write(DOWNLOADED.replace("  ids ", "  # tfkeys-ignore: unknown-for-each\n  ids "))
    assert project.check().found == []


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        (
            "# tfkeys-ignore: unknown-count",
            "This ignore comment does nothing, because there is no unknown-count finding on the line that it covers. Remove it.",
        ),
        (
            "# tfkeys-ignore-file: unknown-count",
            "This ignore comment does nothing, because there is no unknown-count finding in this file. Remove it.",
        ),
        (
            "# tfkeys-ignore: unknown_count",
            "This ignore comment names 'unknown_count', which is not a rule; did you mean 'unknown-count'?",
        ),
        ("# tfkeys-ignore", "This ignore comment names no rule. Write it as `# tfkeys-ignore: CODE reason`."),
    ],
)
def test_a_comment_that_silences_nothing_is_reported(project, comment, message):
    result = project.write(FAILS.replace(SITE, f"{SITE} {comment}")).check()
    assert result.found == ["main.tf:3 error unknown-for-each", "main.tf:3 warning unused-ignore"]
    assert result.messages[1] == message


def test_each_code_of_a_list_must_be_used(project):
    project.write(FAILS.replace(SITE, f"{SITE} # tfkeys-ignore: unknown-count, unknown-for-each"))
    assert project.check().messages == [
        "This ignore comment does nothing, because there is no unknown-count finding on the line that it covers. Remove it."
    ]


def test_text_in_a_string_is_no_comment(project):
    comment = "# tfkeys-ignore-file: unknown-for-each"
    project.write(f'{FAILS}locals {{\n  a = "{comment}"\n  b = <<E\n{comment}\n${{1}}\nE\n}}\n')
    assert project.check().found == ["main.tf:3 error unknown-for-each"]


def test_a_comment_in_a_module_is_used_if_any_caller_needs_it(project):
    module = FLAGGED.replace('"fixed"])', '"fixed"]) # tfkeys-ignore: unknown-for-each')
    call = 'module "m" {{\n  source = "../m"\n  by_id = {}\n}}\n'
    assert project.write(files(m=module, a=call.format("false"), b=call.format("true"))).check().found == []


def test_a_comment_for_another_environment_is_not_unused(project):
    project.write(FLAGGED.replace('"fixed"])', '"fixed"]) # tfkeys-ignore: unknown-for-each'))
    project.write("-- .tfkeys.toml --\n[environments]\ndev.variables.by_id = false\nprod.variables.by_id = true\n")
    assert project.check().found == project.check("--environment", "dev").found == []


def test_unused_comments_can_be_allowed(project):
    project.write(f"# tfkeys-ignore-file: unknown-count\n{PLANS}")
    assert project.check("--fail-on", "warning").status == 1
    assert project.write('-- .tfkeys.toml --\nrules.unused-ignore = "off"\n').check().found == []


def test_a_comment_for_a_hint_is_not_called_unused(project):
    assert project.write('# tfkeys-ignore: fragile-input documented\nvariable "ids" {}\n').check().found == []
