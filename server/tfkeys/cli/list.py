"""`tfkeys list`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from itertools import groupby

from tfkeys.cli.arguments import add_input_flags, add_paths, open_analysis, options_from
from tfkeys.cli.formats.changes import deployment_fields, deployment_title
from tfkeys.cli.formats.json import dumps, position
from tfkeys.cli.terminal import Line, complain, show
from tfkeys.features.listing import ListedInstance, listing_of


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_input_flags(parser)


def run(arguments: Namespace) -> int:
    listing = listing_of(open_analysis(arguments.paths, options_from(arguments)))
    if arguments.format == "json":
        print(dumps({"instances": list(map(_as_json, listing.instances)), "not_listed": listing.gaps}))
    else:
        show(_lines(listing.instances))
    for message in (*listing.gaps, *listing.failures):
        complain(message)
    return 2 if listing.failures else 0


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
    """One deployment's are bare addresses, as `terraform state list` prints them."""
    has_several = len({it.deployment for it in instances}) > 1
    for deployment, group in groupby(instances, key=lambda it: it.deployment):
        if has_several:
            yield [(f"# {deployment_title(deployment)}", "bold")]
        for instance in group:
            condition = "" if instance.certain else f"  # depends on {instance.depends_on or 'an opaque value'}"
            yield [(instance.address, ""), (condition, "dim")]
