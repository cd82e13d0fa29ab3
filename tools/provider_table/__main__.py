"""Regenerate the provider table from every release in the given mirrors. See docs/contributing/provider-table.md."""

import argparse
import pickle
import re
import time
from collections import defaultdict
from pathlib import Path

from tfkeys.engines import Version
from tfkeys.providers import table
from tools.provider_table.changes.settling import settled
from tools.provider_table.packing import Types, pack, unpack
from tools.provider_table.release import Measurement, Release, measure_release, parse_with_releases


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.provider_table", description=__doc__)
    parser.add_argument("--cache", type=Path, help="a folder of your own that keeps each release's measurement")
    parser.add_argument("--output", type=Path, default=Path(table.PATH))
    parser.add_argument("--extend", action="store_true", help="keep what the packaged table has, and add to it")
    parser.add_argument("--types", default="", help="a regular expression that chooses the types to measure again")
    options, releases = parse_with_releases(parser)
    if options.types and (options.cache or not options.extend):
        parser.error("--types needs --extend, and cannot be used with --cache, which keeps whole releases")

    providers: dict[str, dict[Version, Types]] = defaultdict(dict, unpack() if options.extend else {})
    for release in releases:
        started = time.monotonic()
        known = providers[release.name].get(release.version)
        types, refusals = _measurement(release, known, options)
        providers[release.name][release.version] = types
        resources = sum(mode == "resource" and bool(re.search(options.types, name)) for mode, name in types)
        print(
            f"{release.name} {release.number}: planned {resources - len(refusals)} of {resources} resource types, "
            f"{len(types) - resources} other types, {time.monotonic() - started:.0f} s",
            *(f"  {name}: {reason[:120]}" for name, reason in refusals.items()),
            sep="\n",
            flush=True,
        )
    packed = pack({name: settled(by_release) for name, by_release in providers.items()})
    print(f"{options.output}: {options.output.write_bytes(packed):,} bytes")


def _measurement(release: Release, known: Types | None, options: argparse.Namespace) -> Measurement:
    cache: Path | None = options.cache
    if cache is None:
        return measure_release(release, options.terraform, known, options.types)
    file = cache / f"{release.name}-{release.number}.pickle"
    if not file.exists():
        cache.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(measure_release(release, options.terraform, known, options.types)))
    measurement: Measurement = pickle.loads(file.read_bytes())
    return measurement


if __name__ == "__main__":
    main()
