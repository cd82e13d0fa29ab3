import pytest

from cli.samples import DOWNLOADED, FAILS, PLANS

SITE = ".terraform/modules/copies/main.tf"


def test_text_points_at_the_expression_and_sums_up(project):
    lines = project.write(FAILS).run("check", "--engine", "tofu-1.11").out.splitlines()
    assert lines[0].startswith("error[unknown-for-each]: The for_each keys of terraform_data.copy")
    assert lines[1:4] == [
        " --> main.tf:3:14",
        "3 |   for_each = toset([terraform_data.source.id])",
        "  |              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^",
    ]
    assert lines[-2:] == [
        "1 error, 0 warnings. Checked 1 root as tofu-1.11.0 would (as you asked).",
        "Checked 1 `for_each` or `count` argument.",
    ]


def test_json_separates_the_site_from_the_blame(project):
    document = project.write(DOWNLOADED).check().json
    (found,) = document["diagnostics"]
    assert (found["file"], found["line"], found["column"]) == (SITE, 3, 14)
    assert found["blame"] == {"file": "main.tf", "line": 4, "column": 3}
    assert (found["address"], found["behind"], found["root"]) == ("module.copies.terraform_data.copy", None, ".")
    assert [(step["file"], step["line"]) for step in (found["trace"][0], found["trace"][-1])] == [
        ("main.tf", 1),
        (SITE, 3),
    ]
    assert document["summary"]["sites"] == 1


def test_sarif_has_the_trace_as_a_code_flow(project):
    document = project.write(DOWNLOADED).run("check", "--format", "sarif").json
    (run,) = document["runs"]
    (result,) = run["results"]

    def where(location):
        physical = location["physicalLocation"]
        return physical["artifactLocation"]["uri"], physical["region"]["startLine"]

    assert (document["version"], result["level"]) == ("2.1.0", "error")
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "unknown-for-each"
    assert list(map(where, result["locations"] + result["relatedLocations"])) == [("main.tf", 4), (SITE, 3)]
    flow = [where(step["location"]) for step in result["codeFlows"][0]["threadFlows"][0]["locations"]]
    assert (flow[0], flow[1], flow[-1]) == (("main.tf", 1), ("main.tf", 4), (SITE, 3))


def test_sarif_escapes_paths_and_records_a_failed_run(project):
    project.write(f"-- my réseau/main.tf --\n{FAILS}")
    (run,) = project.run("check", "--format", "sarif", "--baseline", "gone.json").json["runs"]
    location = run["results"][0]["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"] == "my%20r%C3%A9seau/main.tf"
    assert run["invocations"][0]["executionSuccessful"] is False
    assert "gone.json" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_github_is_one_command_for_each_finding(project):
    project.write(f'-- a,b%/main.tf --\n{FAILS}module "m" {{\n  source = "example/m/null"\n}}\n')
    headline, error, notice = project.run("check", "--format", "github").out.splitlines()
    assert headline.startswith("::warning title=tfkeys::This run is incomplete")
    assert error.startswith("::error file=a%2Cb%25/main.tf,line=3,col=14,endColumn=47,title=tfkeys unknown-for-each::")
    assert "%0Aterraform_data.source.id is known only after apply (a,b%25/main.tf:1)%0A" in error
    assert notice.startswith("::notice file=a%2Cb%25/main.tf,line=5,")


@pytest.mark.parametrize("name", ["text", "json", "sarif", "github"])
def test_the_exit_code_is_the_same_in_every_format(project, name):
    assert project.write(PLANS).run("check", "--format", name).status == 0
    assert project.write(FAILS).run("check", "--format", name).status == 1
