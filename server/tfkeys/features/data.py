"""The plain data that the features take and give, and the small functions on it."""

from tfkeys.checks.model import Coverage, Finding, Location, Remedy, Step
from tfkeys.config.deployments import Assignment, Deployment
from tfkeys.config.module import is_config_file
from tfkeys.config.settings import LEVELS, SEVERITIES, nearest
from tfkeys.engines import parse_engine
from tfkeys.evaluation.memo import Interrupted
from tfkeys.refactor.model import DISPLAY_ONLY, Fix
from tfkeys.rules import RULES
from tfkeys.rules.manual import rule_page, rule_page_path
from tfkeys.rules.notes import MODULE_NOT_INSTALLED, NOT_ANALYSED, RECREATED_INSTANCE, UNUSED_IGNORE
from tfkeys.syntax.lines import Lines, split_lines
from tfkeys.wording import counted
from tfkeys.workspace.analysis import Report, combined, total_coverage
from tfkeys.workspace.disk import InputError, as_saved, canonical, is_within, repository_of, shown
from tfkeys.workspace.faults import InternalError, internal_error
from tfkeys.workspace.options import Options, terraform_environment
from tfkeys.workspace.state_options import Pulled, StateOptions, Who

__all__ = [
    "DISPLAY_ONLY",
    "LEVELS",
    "MODULE_NOT_INSTALLED",
    "NOT_ANALYSED",
    "RECREATED_INSTANCE",
    "RULES",
    "SEVERITIES",
    "UNUSED_IGNORE",
    "Assignment",
    "Coverage",
    "Deployment",
    "Finding",
    "Fix",
    "InputError",
    "InternalError",
    "Interrupted",
    "Lines",
    "Location",
    "Options",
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
    "internal_error",
    "is_config_file",
    "is_within",
    "nearest",
    "parse_engine",
    "repository_of",
    "rule_page",
    "rule_page_path",
    "shown",
    "split_lines",
    "terraform_environment",
    "total_coverage",
]
