"""The findings as Markdown, for the page of a GitHub Actions run."""

from collections.abc import Iterator

from tfkeys.cli.check import CheckOutcome
from tfkeys.cli.terminal import inert
from tfkeys.features.data import counted, shown
from tfkeys.lsp.markdown import text

# GitHub drops a summary of more than 1 MiB.
_MAX_BYTES = 500_000


def job_summary(outcome: CheckOutcome, total: str) -> str:
    lines = [f"### tfkeys: {total}", ""]
    if outcome.headline:
        lines.append(f"**{outcome.headline}**\n")
    lines += [f"**Not checked:** {text(inert(failure))}\n" for failure in outcome.failures[:20]]
    if outcome.findings:
        lines += ["| Level | Place | Rule | Finding | Fix |", "|---|---|---|---|---|", *_rows(outcome)]
    return "\n".join(lines) + "\n\n"


def _rows(outcome: CheckOutcome) -> Iterator[str]:
    size = 0
    errors_first = sorted(outcome.findings, key=lambda finding: finding.severity != "error")
    for listed, finding in enumerate(errors_first):
        environments = f" (in {', '.join(finding.environments)})" if finding.environments else ""
        place, fix = f"{shown(finding.blame.path)}:{finding.blame.line}", finding.remedies[:1]
        cells = finding.severity, place, finding.code, finding.message + environments, fix[0].title if fix else ""
        row = f"| {' | '.join(text(inert(cell)) for cell in cells)} |"
        if (size := size + len(row.encode())) > _MAX_BYTES:
            yield f"\nThe log has {counted(len(errors_first) - listed, 'more finding')}."
            return
        yield row
