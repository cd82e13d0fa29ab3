"""`check` names a finding's fix only where trying it does not hold up the check."""

import pytest

NOTE = "Fixes were not tried for every finding"


def stack(causes, instances=1):
    origin = f'resource "terraform_data" "origin" {{\n  count = {instances}\n}}\n'
    site = 'resource "terraform_data" "site{}" {{\n  for_each = toset([terraform_data.origin[0].id])\n}}\n'
    return origin + "".join(map(site.format, range(causes)))


@pytest.mark.parametrize(
    ("causes", "instances", "named"), [(5, 1, 5), (6, 1, 5), (25, 1, 5), (26, 1, 0), (1, 999, 1), (1, 1000, 0)]
)
def test_a_check_says_when_it_left_fixes_untried(project, causes, instances, named):
    printed = project.write(stack(causes, instances)).run("check").out
    assert printed.count("fix (unsafe)") == named
    assert (NOTE in printed) == (named < causes)


def test_explain_tries_the_fix_that_a_check_left(project):
    assert "fix (unsafe)" in project.write(stack(26)).run("explain", "main.tf:5").out
