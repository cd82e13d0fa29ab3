"""Finds where the values of a deployment's variables are written."""

import os
import re
from collections.abc import Iterator

from tfkeys.config.deployments import Deployment
from tfkeys.config.settings import SETTINGS_FILE, offset_of_key
from tfkeys.deployments.settings import settings_for
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Span


def home_of(deployment: Deployment) -> str:
    """Return the folder from which the `.tfkeys.toml` with a deployment's environment is looked for."""
    return os.path.dirname(deployment.unit) if deployment.unit else deployment.root


def places_that_set(snapshot: Snapshot, deployment: Deployment, variable: str) -> Iterator[Span]:
    """Yield each place that gives a root module's variable a value, such as a line of a var file. Raises InputError."""
    files = snapshot.files
    settings = os.path.join(settings_for(files, home_of(deployment)).folder, SETTINGS_FILE)
    for file in filter(None, map(files.parsed, snapshot.inputs(deployment).var_files)):
        if attribute := file.body.attributes.get(variable):
            yield attribute.name_place.span
    for given in (given for given in deployment.variables if given.name == variable):
        if isinstance(given.value, Attribute):
            yield given.value.name_place.span
        elif deployment.entry:
            start = offset_of_key(files.lines(settings).text, ("environments", deployment.entry, "variables", variable))
            yield Span(settings, start, start + len(variable))
    if variable in deployment.outside_variables:
        text = files.lines(settings).text
        listed = offset_of_key(text, ("environments", deployment.entry, "outside-variables"))
        if written_name := re.compile(rf"""["']({re.escape(variable)})["']""").search(text, listed):
            yield Span(settings, *written_name.span(1))
    unit = snapshot.unit_of(deployment)
    if unit and variable in unit.inputs.named:
        # An input that comes out of a function, such as `yamldecode`, has that call as its place.
        path, start, end = unit.inputs.named[variable].place.span
        written = files.lines(path).text[start:end]
        if written.strip('"') == variable:
            yield Span(path, start + written.index(variable), start + written.index(variable) + len(variable))
