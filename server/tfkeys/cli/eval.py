"""The `tfkeys eval` command, which prints an expression's value in each deployment."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from tfkeys.cli.arguments import add_input_flags, add_paths, open_analysis, options_from
from tfkeys.cli.completeness import CANNOT_RUN, FOUND, gap_sentence, incomplete_headline
from tfkeys.cli.formats.changes import deployment_fields, deployment_title
from tfkeys.cli.formats.json import dumps
from tfkeys.cli.terminal import Line, complain, show
from tfkeys.features.data import InputError
from tfkeys.features.values.console import Answer, answers_to


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("expression", metavar="EXPR", help="a Terraform expression, such as 'keys(local.subnets)'")
    add_paths(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_input_flags(parser)


def run(arguments: Namespace) -> int:
    """Run `tfkeys eval`, and return its exit code."""
    if arguments.state:
        raise InputError("eval does not take --state, because a state holds secrets that are not marked as sensitive")
    found = answers_to(open_analysis(arguments.paths, options_from(arguments)), arguments.expression)
    if headline := incomplete_headline(found.gaps, found.failures):
        complain(headline)
    if arguments.format == "json":
        print(dumps({"values": list(map(_as_json, found.answers))}))
    else:
        show(_lines(found.answers))
    for message in (*map(gap_sentence, found.gaps), *found.failures):
        complain(message)
    return CANNOT_RUN if found.failures else FOUND if any(answer.error for answer in found.answers) else 0


def _as_json(answer: Answer) -> dict[str, object]:
    value = {"value": answer.plain} if answer.is_plain else {"display": answer.display}
    error = {"error": answer.error} if answer.error else {}
    return {**deployment_fields(answer.deployment), "type": answer.type, **value, **error}


def _lines(answers: Sequence[Answer]) -> Iterator[Line]:
    """Yield the output lines for an expression's values, with a heading for each deployment if there are several."""
    has_one_root = len({answer.deployment.root for answer in answers}) == 1
    for answer in answers:
        if len(answers) > 1:
            title = (has_one_root and answer.deployment.name) or deployment_title(answer.deployment)
            yield [(f"# {title}", "bold")]
        yield from ([(line, "red" if answer.error else "")] for line in answer.display.split("\n"))
