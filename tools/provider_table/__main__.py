"""Regenerate the provider table from every release in the given mirrors. See docs/providers.md."""

import argparse
import pickle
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
    options, releases = parse_with_releases(parser)

    providers: dict[str, dict[Version, Types]] = defaultdict(dict, unpack() if options.extend else {})
    for release in releases:
        started = time.monotonic()
        known = providers[release.name].get(release.version)
        types, refusals = _measurement(release, options.terraform, known, options.cache)
        providers[release.name][release.version] = types
        resources = sum(mode == "resource" for mode, _ in types)
        print(
            f"{release.name} {release.number}: planned {resources - len(refusals)} of {resources} resource types, "
            f"{len(types) - resources} other types, {time.monotonic() - started:.0f} s",
            *(f"  {name}: {reason[:120]}" for name, reason in refusals.items()),
            sep="\n",
            flush=True,
        )
    packed = pack({name: settled(by_release) for name, by_release in providers.items()})
    print(f"{options.output}: {options.output.write_bytes(packed):,} bytes")


def _measurement(release: Release, terraform: str, known: Types | None, cache: Path | None) -> Measurement:
    if cache is None:
        return measure_release(release, terraform, known)
    file = cache / f"{release.name}-{release.number}.pickle"
    if not file.exists():
        cache.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(measure_release(release, terraform, known)))
    measurement: Measurement = pickle.loads(file.read_bytes())
    return measurement


if __name__ == "__main__":
    main()
