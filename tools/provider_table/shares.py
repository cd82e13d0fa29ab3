"""Print, for each release in the packaged table, the share of arguments for which the effect of a change is decided."""

from collections import Counter
from collections.abc import Iterator

from tfkeys.providers import schema
from tfkeys.providers.changes.rules import rules_of
from tfkeys.providers.changes.rules.edit import cannot_tell
from tfkeys.providers.schema import BlockSchema
from tools.provider_table.changes.outline import Outline, way_to
from tools.provider_table.packing import unpack


def outcomes(type_name: str, block: BlockSchema) -> Iterator[tuple[str, str]]:
    """Yield the dotted path of each argument, and whether the "table" or a "rule" decides it, or it is "open"."""
    outline, rules = Outline(block), rules_of(type_name)
    for path in outline.arguments:
        effect = outline.fields[path].effect_of(schema.ON_CHANGE)
        found = [rules[dotted] for way in way_to(path) if (dotted := ".".join(way)) in rules]
        if effect == schema.REPLACES or (effect in (schema.IN_PLACE, schema.IGNORED) and cannot_tell not in found):
            yield ".".join(path), "table"
        else:
            yield ".".join(path), "rule" if effect and found and cannot_tell not in found else "open"


def main() -> None:
    print("| Release | Arguments | Decided | Of those, by a rule | Types with every argument decided |")
    print("|---|---|---|---|---|")
    for provider, releases in sorted(unpack().items()):
        for version, types in sorted(releases.items()):
            by_type = [
                Counter(outcome for _, outcome in outcomes(name, block))
                for (mode, name), block in types.items()
                if mode == "resource"
            ]
            counts = sum(by_type, Counter[str]())
            if total := counts.total():
                print(
                    f"| {provider} {'.'.join(map(str, version))} | {total:,} | {1 - counts['open'] / total:.1%} "
                    f"| {counts['rule']} | {sum(not one['open'] for one in by_type):,} of {len(by_type):,} |"
                )


if __name__ == "__main__":
    main()
