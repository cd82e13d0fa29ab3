"""Works out which release of Terraform or OpenTofu a project uses, from the project's own files."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence

from tfkeys.config.module import is_override_file
from tfkeys.config.versions import LAST, newest_allowed, oldest_allowed, parse_version
from tfkeys.engines import NEWEST, OLDEST, TERRAFORM, TOFU, Engine, Version, is_release
from tfkeys.syntax.outline import Attribute, Block

# Within one folder, the first that names an engine decides.
VERSION_FILES = (
    ".opentofu-version",
    ".terraform-version",
    "mise.local.toml",
    "mise.toml",
    ".mise.toml",
    ".tool-versions",
)

# What `detect_engine` gives as its reason when `required_version` decides. Reports show it.
BY_REQUIRED_VERSION = "required_version"

FIRST_WITH_LANGUAGE_BLOCK: Version = (1, 12, 0)

_PRODUCTS = {"terraform": TERRAFORM, "opentofu": TOFU, "tofu": TOFU}
_LAST_PATCH = {
    TERRAFORM: {(0, 13): 7, (0, 14): 11, (0, 15): 5}
    | {(1, minor): patch for minor, patch in enumerate((11, 9, 9, 10, 7, 7, 6, 5, 5, 8, 5, 4, 2, 5, 9, 9, 0))},
    TOFU: {(1, minor): patch for minor, patch in enumerate((3, 10, 11, 4, 7, 14, 6), 6)},
}


def detect_engine(
    version_files: Mapping[str, str], settings: Sequence[Block], uses_tofu: bool, uses_terraform: bool = False
) -> tuple[Engine, str]:
    """Return the newest release of Terraform or OpenTofu that the project allows, and the reason for that choice.

    `version_files` holds texts by path, nearest first. `settings` are the root's `terraform` and `language` blocks.
    `uses_tofu` and `uses_terraform` say whether other files, such as the lock file, point to that product.
    """
    has_language_block = any(block.type == "language" for block in settings)
    needs_tofu = has_language_block or any(block.nested("encryption") for block in settings)
    uses_tofu = uses_tofu or needs_tofu
    constraints = engine_constraints(settings, has_language_block)
    required = [text for attribute in constraints if isinstance(text := attribute.literal, str)]
    if has_language_block:
        required.append(f">= {'.'.join(map(str, FIRST_WITH_LANGUAGE_BLOCK))}")
    for path, text in version_files.items():
        name = os.path.basename(path)
        if (pins := _pins(name, text)) and (TOFU in pins or not needs_tofu):
            uses_tofu = TOFU in pins and (uses_tofu or TERRAFORM not in pins)
            uses_terraform = not uses_tofu
            product = TOFU if uses_tofu else TERRAFORM
            version = _pinned_version(pins[product], product, required)
            # The engine would refuse the root, so the pin is a leftover that nobody plans with.
            if version and version >= (oldest_allowed(required) or version):
                return Engine(product, version), name
            break
    product = TOFU if uses_tofu else TERRAFORM
    version, reason = _newest_allowed_release(product, required)
    if reason == BY_REQUIRED_VERSION and not any(attribute.name == "required_version" for attribute in constraints):
        reason = "the language block"
    # OpenTofu starts at 1.6, so a project that allows only older releases runs Terraform.
    product_is_assumed = not (uses_tofu or uses_terraform) and version >= OLDEST[TOFU]
    return Engine(product, version, True, product_is_assumed), reason


def _newest_allowed_release(product: str, required: Sequence[str]) -> tuple[Version, str]:
    lowest, highest = oldest_allowed(required), newest_allowed(required)
    if lowest and lowest > NEWEST[product] and is_release(product, lowest):
        return lowest, BY_REQUIRED_VERSION
    if highest is None or highest >= NEWEST[product]:
        return NEWEST[product], "the newest"
    if highest[2] == LAST:
        highest = max((release for release in _releases(product) if release <= highest), default=OLDEST[product])
    return max(highest, OLDEST[product]), BY_REQUIRED_VERSION


def engine_of_unit(
    version_files: Mapping[str, str],
    settings: Sequence[Block],
    uses_tofu: bool,
    uses_terraform: bool,
    product: str | None,
    constraint: str | None,
) -> tuple[Engine, str]:
    """Choose the engine (Terraform or OpenTofu, and its version) for a Terragrunt unit, and return it with the reason.

    This is `detect_engine`, except that the unit's `terraform_binary` (`product`) and `terraform_version_constraint`
    (`constraint`) come first.
    """
    if product:
        uses_tofu, uses_terraform = product == TOFU, product == TERRAFORM
        version_files = {
            path: text for path, text in version_files.items() if product in _pins(os.path.basename(path), text)
        }
    engine, reason = detect_engine(version_files, settings, uses_tofu, uses_terraform)
    bounds = [constraint] if constraint else []
    if (oldest_allowed(bounds) or engine.version) <= engine.version <= (newest_allowed(bounds) or engine.version):
        return engine, "terraform_binary" if product and reason == "the newest" else reason
    required = [text for each in engine_constraints(settings, False) if isinstance(text := each.literal, str)]
    version, _ = _newest_allowed_release(engine.product, [*bounds, *required])
    product_is_assumed = engine.product_is_assumed and version >= OLDEST[TOFU]
    return Engine(engine.product, version, True, product_is_assumed), "terraform_version_constraint"


def engine_constraints(settings: Iterable[Block], reads_language_blocks: bool) -> list[Attribute]:
    """Return the arguments, such as `required_version`, that limit which Terraform or OpenTofu releases a module
    accepts.

    They all apply, unless an override file has some: those replace the ones before. The releases of OpenTofu that
    read `language` blocks take a `required_version` in a `.tf` file to be about Terraform, and pass over it.
    """
    by_file: dict[str, list[Attribute]] = {}
    for block in settings:
        path, written = block.anchor.path, []
        if reads_language_blocks:
            written += [inner.attributes.get("opentofu") for inner in block.nested("compatible_with")]
        if not reads_language_blocks or path.endswith((".tofu", ".tofu.json")):
            written.append(block.attributes.get("required_version"))
        for attribute in filter(None, written):
            by_file.setdefault(path, []).append(attribute)
    overrides = list(filter(is_override_file, by_file))
    return (
        by_file[max(overrides)]
        if overrides
        else [constraint for constraints in by_file.values() for constraint in constraints]
    )


def _pins(name: str, text: str) -> dict[str, str]:
    """Return the Terraform and OpenTofu versions that a file such as `.tool-versions` asks for, by product name."""
    if name == ".tool-versions":
        tools = dict(re.findall(r"^(\S+)[ \t]+(\S+)", text, re.MULTILINE))
    elif name.endswith(".toml"):
        tools = _mise_tools(text)
    else:
        lines = [line.strip() for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]
        tools = {name[1:].removesuffix("-version"): lines[0]} if lines else {}
    # mise may name a tool with where it comes from, as in `aqua:hashicorp/terraform`.
    plain = {re.split("[:/]", tool)[-1]: pin for tool, pin in tools.items()}
    return {_PRODUCTS[tool]: pin for tool, pin in plain.items() if tool in _PRODUCTS}


def _mise_tools(text: str) -> dict[str, str]:
    import tomli

    try:
        tools = tomli.loads(text).get("tools")
    except (tomli.TOMLDecodeError, RecursionError):
        return {}
    found = {}
    if isinstance(tools, dict):
        for tool, pin in tools.items():
            # Of several versions, the first is the one on the PATH.
            pin = pin[0] if isinstance(pin, list) and pin else pin
            found[tool] = str(pin.get("version") if isinstance(pin, dict) else pin)
    return found


def _pinned_version(pin: str, product: str, required: Sequence[str]) -> Version | None:
    """Return the release that a version manager's pin, such as `1.5` or `min-required`, selects.

    Return None for a pin such as `latest`, which leaves the choice to `required_version`.
    """
    if pin == "min-required":
        version = oldest_allowed(required)
    elif pin.startswith("latest:"):
        version = _newest_matching(pin.removeprefix("latest:"), product)
    elif start := re.fullmatch(r"(?:prefix:|v)?(\d+(?:\.\d+)?)", pin, re.ASCII):
        version = _newest_matching(f"^{re.escape(start[1])}\\.", product) or parse_version(start[1])
    else:
        version = parse_version(pin)
    if version and version < OLDEST[product]:
        return OLDEST[product]
    return version if version and is_release(product, version) else None


def _newest_matching(pattern: str, product: str) -> Version | None:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        search = re2.compile(pattern, options).search
    except re2.error:
        return None
    matching = [release for release in _releases(product) if search(".".join(map(str, release)))]
    # A release that was run is a better guess than one that we only read about.
    return max([release for release in matching if release <= NEWEST[product]] or matching, default=None)


def _releases(product: str) -> list[Version]:
    return [(major, minor, patch) for (major, minor), last in _LAST_PATCH[product].items() for patch in range(last + 1)]
