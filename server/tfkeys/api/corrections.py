"""The obvious correction of a finding, if it has one."""

from tfkeys.api.analysis import Analysis
from tfkeys.checks.model import Finding
from tfkeys.fixes.corrections import Correction, correction_of


def correction_for(analysis: Analysis, finding: Finding) -> Correction | None:
    return correction_of(finding, analysis._workspace)
