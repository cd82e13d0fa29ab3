"""Gives the obvious correction of a finding, such as the right spelling of a name, if there is one."""

from tfkeys.checks.model import Finding
from tfkeys.features.analysis import Analysis
from tfkeys.refactor.corrections import Correction, correction_of


def correction_for(analysis: Analysis, finding: Finding) -> Correction | None:
    return correction_of(finding, analysis._snapshot)
