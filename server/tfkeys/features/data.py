"""Collects the plain data types that the command line and the editor exchange with the features."""

from tfkeys.checks.combining import combined, total_coverage
from tfkeys.checks.coverage import explanation_of
from tfkeys.checks.model import Coverage, Finding, Location, Remedy, Report, Step
from tfkeys.checks.reports import DeploymentReport
from tfkeys.config.deployments import Assignment, Deployment
from tfkeys.config.module import is_config_file
from tfkeys.config.settings import SEVERITIES, nearest, rule_level_fault
from tfkeys.deployments.options import Options, Pulled, StateOptions, Who, terraform_environment
from tfkeys.engines import parse_engine
from tfkeys.evaluation.memo import Interrupted
from tfkeys.faults import InternalError, internal_error
from tfkeys.files.disk import InputError, as_saved
from tfkeys.paths import canonical, is_within, repository_of, shown
from tfkeys.refactor.model import DISPLAY_ONLY, SAFE, Fix, PossibleFix
from tfkeys.rules import RULES, RULES_AND_FAMILIES
from tfkeys.rules.manual import rule_page, rule_page_path
from tfkeys.rules.notes import MODULE_NOT_INSTALLED, NOT_ANALYSED, RECREATED_INSTANCE, UNUSED_IGNORE
from tfkeys.syntax.lines import Lines, split_lines
from tfkeys.wording import counted, some_of

__all__ = [
    "DISPLAY_ONLY",
    "MODULE_NOT_INSTALLED",
    "NOT_ANALYSED",
    "RECREATED_INSTANCE",
    "RULES",
    "RULES_AND_FAMILIES",
    "SAFE",
    "SEVERITIES",
    "UNUSED_IGNORE",
    "Assignment",
    "Coverage",
    "Deployment",
    "DeploymentReport",
    "Finding",
    "Fix",
    "InputError",
    "InternalError",
    "Interrupted",
    "Lines",
    "Location",
    "Options",
    "PossibleFix",
    "Pulled",
    "Remedy",
    "Report",
    "StateOptions",
    "Step",
    "Who",
    "as_saved",
    "canonical",
    "combined",
    "counted",
    "explanation_of",
    "internal_error",
    "is_config_file",
    "is_within",
    "nearest",
    "parse_engine",
    "repository_of",
    "rule_level_fault",
    "rule_page",
    "rule_page_path",
    "shown",
    "some_of",
    "split_lines",
    "terraform_environment",
    "total_coverage",
]
