"""Small workspaces with their expectations marked inline.

A fixture is one string. `-- name --` starts a file; text before the first goes in main.tf.
A line that should get a finding ends in a marker, and any other finding fails the test:

    for_each = toset([terraform_data.a.id])  # error: unknown-for-each
    count    = local.n                       # error: unknown-count behind

The marker goes on the blamed line. Several are separated by `;`.
"""

import re
import textwrap
from contextlib import suppress

from second_reader import assert_same_outline
from tfkeys.checks.combining import combined
from tfkeys.checks.reports import report_of
from tfkeys.deployments.options import Options, StateOptions, Who
from tfkeys.deployments.states.ledger import ledger_of
from tfkeys.deployments.workspace import Workspace
from tfkeys.engines import parse_engine
from tfkeys.files.disk import InputError

_MARKER = re.compile(r"(?:#|;) (error|warning|information|hint): ([a-z-]+)( behind)?")


def write(folder, fixture):
    """Lay out a fixture, and return its files' texts by name."""
    first, *rest = re.split(r"^-- (.+) --\n", textwrap.dedent(fixture).lstrip("\n"), flags=re.MULTILINE)
    files = ({"main.tf": first} if first else {}) | dict(zip(rest[::2], rest[1::2], strict=True))
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return files


def editable_workspace(folder, engine="terraform-1.15", **options):
    """A workspace, which takes in edits. Its `snapshot` follows them."""
    return Workspace([str(folder)], Options(engine=engine and parse_engine(engine), **options))


def open_workspace(folder, engine="terraform-1.15", **options):
    """The snapshot of a folder as it is on the disk."""
    return editable_workspace(folder, engine, **options).snapshot


def state_files(*paths, **others):
    """What the user says is deployed, for state files that are given without a WHO."""
    return StateOptions(given=tuple((Who(), str(path)) for path in paths), **others)


def not_deployed_without_a_backend(folder):
    """The user's word that nothing is deployed in each root that has no backend, and that no other tool runs."""
    snapshot = open_workspace(folder)
    if snapshot.repository.other_tools:
        return StateOptions()
    local = [it for it in snapshot.repository.module_folders if not snapshot.repository.units.running(it)]
    with suppress(InputError):
        local = [it for it in local if not ledger_of(snapshot).has_backend(it)]
    return StateOptions(not_deployed=tuple(map(Who, local)))


def findings_in(workspace):
    reports = [report_of(workspace, root) for root in workspace.roots]
    assert [failure for report in reports for failure in report.failures] == []
    return [finding for finding in combined(reports) if not _is_about_a_short_fixture(finding)]


def _is_about_a_short_fixture(finding):
    """A fixture may leave out the required arguments that do not matter to it, unless it pins the provider's release."""
    lacks_something = re.search(r'reports "(Missing required argument|Insufficient \w+ blocks)"', finding.message)
    return finding.code == "provider-schema" and finding.severity == "warning" and lacks_something


def check(folder, fixture, engine="terraform-1.15", **options):
    """Assert that the findings are exactly those marked, and return them."""
    files = write(folder, fixture)
    for name, text in files.items():
        assert_same_outline(name, text)
    expected = {
        (str(folder.resolve() / name), number, severity, code, bool(behind))
        for name, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        for severity, code, behind in _MARKER.findall(line)
    }
    findings = findings_in(open_workspace(folder, engine, **options))
    found = {(it.blame.path, it.blame.line, it.severity, it.code, it.behind is not None) for it in findings}
    assert found == expected, f"unexpected: {sorted(found - expected)}\nmissing: {sorted(expected - found)}"
    return findings
