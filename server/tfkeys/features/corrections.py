"""The obvious correction of a finding, if it has one."""

from tfkeys.checks.model import Finding
from tfkeys.features.analysis import Analysis
from tfkeys.refactor.corrections import Correction, correction_of


def correction_for(analysis: Analysis, finding: Finding) -> Correction | None:
    return correction_of(finding, analysis._snapshot)
