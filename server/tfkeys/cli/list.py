"""The `tfkeys list` command, which prints the resource instances that each deployment declares."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from itertools import groupby

from tfkeys.cli.arguments import add_input_flags, add_paths, open_analysis, options_from
from tfkeys.cli.completeness import add_allow_incomplete, exit_code, gap_sentence, gaps_as_json, incomplete_headline
from tfkeys.cli.formats.changes import deployment_fields, deployment_title
from tfkeys.cli.formats.json import dumps, position
from tfkeys.cli.terminal import Line, complain, show
from tfkeys.features.listing import ListedInstance, listing_of


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_allow_incomplete(parser)
    add_input_flags(parser)


def run(arguments: Namespace) -> int:
    """Run `tfkeys list`, and return its exit code."""
    listing = listing_of(open_analysis(arguments.paths, options_from(arguments)))
    gaps = list(map(gap_sentence, listing.gaps))
    if headline := incomplete_headline(listing.gaps, listing.failures):
        complain(headline)
    if arguments.format == "json":
        document = {
            "instances": list(map(_as_json, listing.instances)),
            "not_listed": gaps,
            "not_analysed": gaps_as_json(listing.gaps),
            "summary": {"complete": not headline},
        }
        print(dumps(document))
    else:
        show(_lines(listing.instances))
    for message in (*gaps, *listing.failures):
        complain(message)
    return exit_code(bool(listing.failures), False, listing.gaps, listing.reports, arguments.allow_incomplete)


def _as_json(instance: ListedInstance) -> dict[str, object]:
    return {
        **deployment_fields(instance.deployment),
        "address": instance.address,
        "mode": instance.mode,
        "type": instance.type,
        "certain": instance.certain,
        "depends_on": instance.depends_on or None,
        **position(instance.location),
    }


def _lines(instances: Sequence[ListedInstance]) -> Iterator[Line]:
    """Yield one line for each instance's address, as `terraform state list` does, with headings if there are
    several deployments.
    """
    has_several = len({listed.deployment for listed in instances}) > 1
    for deployment, group in groupby(instances, key=lambda listed: listed.deployment):
        if has_several:
            yield [(f"# {deployment_title(deployment)}", "bold")]
        for instance in group:
            condition = (
                "" if instance.certain else f"  # depends on {instance.depends_on or 'a value that tfkeys lacks'}"
            )
            yield [(instance.address, ""), (condition, "dim")]
