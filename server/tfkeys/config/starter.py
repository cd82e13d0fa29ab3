"""Writes a first `.tfkeys.toml` for `tfkeys init`, guessed from the roots, var files and workspaces in a repository."""

import json
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from tfkeys.config.patterns import configures_backend

# Folders that often hold code which nobody deploys.
_UNDEPLOYED = ("examples", "example", "deprecated", "archive", "archived", "templates", "fixtures")
# Var files that go with every environment, and those that are there to be copied.
_SHARED = ("common", "shared", "global", "globals", "defaults", "base")
_SAMPLE = re.compile(r"(?:^|[-_.])(?:example|sample|template)s?[-_.]")
# How a workspace's name ends, as the code compares it.
_ENDING = re.compile(r'(?:==|,) *"([-_][a-z]+)"')
_MAX_WORKSPACES = 4


class Survey(NamedTuple):
    """What `tfkeys init` found in a repository: its root modules, var files, workspaces and Terragrunt units.

    Paths are relative to the folder of the new file, with forward slashes. That folder itself is `.`.
    """

    roots: Sequence[str]
    # The var files that no deployment uses yet.
    var_files: Sequence[str]
    # The roots that read `terraform.workspace`, each with the names that it is known to have.
    workspaces: Mapping[str, Sequence[str]]
    units: int
    engine: str
    # The environment variables that decide the source or an include of some Terragrunt unit.
    deciding_variables: Sequence[str] = ()
    # The var files that set only what some of the roots beside or below their folder declare.
    fitting_var_files: Collection[str] = ()


def may_be_deployed_with(var_file: str) -> bool:
    """Return whether a var file may hold real inputs, which is so unless it is named like a sample or a
    backend's settings.
    """
    return not (configures_backend(var_file) or _SAMPLE.search(posixpath.basename(var_file)))


def workspaces_by_ending(text: str, root: str) -> list[str]:
    """Guess workspace names for code that tests only how `terraform.workspace` ends, such as `-prod`.

    The start of the name is taken from one of the root's folders, if the code also uses that as a `name`.
    """
    starts = [folder for folder in root.split("/") if re.search(rf'name\s*=\s*"{re.escape(folder)}"', text)]
    endings = [
        ending for line in text.splitlines() if "terraform.workspace" in line for ending in _ENDING.findall(line)
    ]
    return [start + ending for start in starts[:1] for ending in endings]


def starter_settings(survey: Survey) -> str:
    """Return the text of a first `.tfkeys.toml`, with comments, for the repository that `survey` describes."""
    paragraphs = [
        "# Settings for tfkeys. `tfkeys init` guessed them from the files here: correct what is wrong.\nversion = 1",
        f'# By default, the newest release that each root\'s own files allow.\n# engine = "{survey.engine}"',
        '# Fail on a warning that depends on what a data source returns.\n# warnings-as-errors = ["data-source"]',
    ]
    if undeployed := [f"{name}/" for name in _UNDEPLOYED if any(name in root.split("/") for root in survey.roots)]:
        paragraphs.append(f"# Folders in which not to look for roots.\n# exclude = {_toml(undeployed)}")
    if survey.units:
        paragraphs.append(
            f"# Terragrunt units need no entry: each is judged with its own inputs. Found: {survey.units}."
        )
    if survey.deciding_variables:
        paragraphs.append(
            "# These environment variables decide the source or an include of a unit. Give the values that your\n"
            "# pipeline sets, in one table for each environment. `roots` names the folders of its units.\n"
            '# [environments.prod]\n# roots = ["**"]\n'
            + "\n".join(f'# env.{_key(name)} = ""' for name in survey.deciding_variables)
        )
    patterns = _var_file_patterns(survey)
    paragraphs += _var_file_environments(patterns, survey)
    paragraphs += _account_environments(survey)
    if survey.workspaces:
        paragraphs += _workspace_environments(survey, patterns)
    return "\n\n".join(paragraphs) + "\n"


def _var_file_patterns(survey: Survey) -> dict[tuple[str, ...], list[str]]:
    """Return the var file globs to write as environments, each list of globs with the root modules that it
    applies to.
    """
    found: dict[tuple[str, ...], list[str]] = defaultdict(list)
    by_name: dict[str, list[str]] = defaultdict(list)
    for root in survey.roots:
        by_name[posixpath.basename(root)].append(root)
    own: dict[str, list[str]] = defaultdict(list)
    outside = []
    for path in survey.var_files:
        holders = [root for root in survey.roots if root == "." or path.startswith(f"{root}/")]
        if holders and not _is_shared_folder(max(holders, key=len), survey.var_files, by_name):
            holder = max(holders, key=len)
            own[holder].append(posixpath.relpath(path, holder))
        else:
            outside.append(path)
    for root, paths in own.items():
        for globs in _globs_for(paths):
            found[globs].append(root)
    for path in outside:
        folder, stem, suffix = _split(path)
        above, last = posixpath.split(folder)
        if stem in by_name:
            # One folder for each environment, with a file for each root and some that they share.
            siblings = [_split(other) for other in outside if posixpath.dirname(posixpath.dirname(other)) == above]
            folders = {parts[0] for parts in siblings}
            names = Counter(parts[1] + parts[2] for parts in siblings if parts[1] not in by_name)
            shared = [name for name, count in sorted(names.items()) if count == len(folders)]
            globs = tuple(posixpath.join(above, "*", name) for name in (*shared, f"{{root}}{suffix}"))
            found[globs] += by_name[stem]
        elif last in by_name:
            found[(posixpath.join(above, "{root}", f"*{suffix}"),)] += by_name[last]
    return found


def _is_shared_folder(folder: str, var_files: Sequence[str], root_names: Collection[str]) -> bool:
    """Return whether a folder that looks like a root module really holds var files for others, as most are
    named after roots.
    """
    stems = {_split(path)[1] for path in var_files if path.startswith(f"{folder}/")}
    return 2 * len(stems & set(root_names)) > len(stems) > 1


def _globs_for(paths: Sequence[str]) -> set[tuple[str, ...]]:
    """Return the lists of globs that describe the var files inside one root module, such as `envs/*.tfvars`."""
    found = set()
    for path in paths:
        folder, _, suffix = _split(path)
        above, name = posixpath.dirname(folder), posixpath.basename(path)
        cousins = [other for other in paths if "/" in other and posixpath.dirname(posixpath.dirname(other)) == above]
        folders = {posixpath.dirname(other) for other in cousins}
        in_each = [
            file_name for file_name, count in Counter(map(posixpath.basename, cousins)).items() if count == len(folders)
        ]
        if len(folders) > 1 and name in in_each and len(in_each) * len(folders) == len(cousins):
            found.add(tuple(posixpath.join(above, "*", file_name) for file_name in sorted(in_each)))
        else:
            shared = [other for other in paths if _split(other)[0] == folder and _split(other)[1] in _SHARED]
            if path not in shared or len(shared) == sum(_split(other)[0] == folder for other in paths):
                found.add((*(() if path in shared else shared), posixpath.join(folder, f"*{suffix}")))
    return found


def _split(path: str) -> tuple[str, str, str]:
    folder, name = posixpath.split(path)
    stem, dot, rest = name.rpartition(".tfvars")
    return folder, stem, dot + rest


def _var_file_environments(patterns: Mapping[tuple[str, ...], list[str]], survey: Survey) -> Iterator[str]:
    for number, (globs, roots) in enumerate(sorted(patterns.items()), 1):
        lines = ["# Each match of * is an environment, for every root that has the files."] if number == 1 else []
        lines += [f"[environments.var-files{f'-{number}' if number > 1 else ''}]", f"var-files = {_toml(globs)}"]
        if workspace := _workspace_named_after_files(roots, survey):
            lines.append(f"workspace = {_toml(workspace)}")
        elif any(root in survey.workspaces for root in roots):
            lines.append("# Some of these roots read terraform.workspace. Give its name, such as:")
            lines.append('# workspace = "{environment}"')
        yield "\n".join(lines)


def _account_environments(survey: Survey) -> Iterator[str]:
    """Yield an `[environments]` section for each account folder, such as `prod/`, that has one var file for all
    its roots.
    """
    root_names = set(map(posixpath.basename, survey.roots))
    by_account: dict[str, list[str]] = defaultdict(list)
    for path in survey.fitting_var_files:
        folder, stem, _ = _split(path)
        is_one_roots = stem in root_names or posixpath.basename(folder) in root_names
        if not (is_one_roots or any(root == "." or path.startswith(f"{root}/") for root in survey.roots)):
            by_account[account_of(path, survey.roots)].append(path)
    for account, paths in sorted(by_account.items()):
        if account and len(paths) == 1:
            header = f"[environments.{_key(account.replace('/', '-'))}]"
            yield "\n".join([header, f"roots = {_toml([f'/{account}/'])}", f"var-files = {_toml(paths)}"])


def account_of(var_file: str, roots: Sequence[str]) -> str:
    """Return the nearest folder above a var file that has root modules below it. The top folder is an empty string."""
    folder = posixpath.dirname(var_file)
    while folder and not any(root.startswith(f"{folder}/") for root in roots):
        folder = posixpath.dirname(folder)
    return folder


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _workspace_named_after_files(roots: Sequence[str], survey: Survey) -> str | None:
    """Return a `workspace` pattern ending in `{environment}`, if a known workspace is named after a var file or
    its folder.
    """
    names = {part.removesuffix(".tfvars") for path in survey.var_files for part in path.split("/")}
    for shape in (_shapes(name, root)[0] for root in roots for name in survey.workspaces.get(root, ())):
        ending = re.sub(r"^\{\w+\}[-_.]", "", shape)
        if ending in names:
            return shape.removesuffix(ending) + "{environment}"
    return None


def _workspace_environments(survey: Survey, patterns: Mapping[tuple[str, ...], list[str]]) -> Iterator[str]:
    with_files = {root for roots in patterns.values() for root in roots}
    roots = sorted(survey.workspaces.keys() - with_files)
    if not roots:
        return
    # A name that is made of a root's folder, in several roots, is most likely how all of them are named.
    votes = Counter(
        pattern
        for root in roots
        for pattern in sorted({shape for name in survey.workspaces[root] for shape in _shapes(name, root)})
    )
    general = [pattern for pattern, count in votes.most_common() if count > 1 and "{" in pattern]
    general = general or [pattern for pattern, count in votes.most_common() if count > 1 or len(roots) == 1]
    # Where two placeholders fit alike, keep to the one of the commonest pattern.
    usual = "".join(re.findall(r"\{\w+\}", general[0])) if general else ""
    general.sort(key=lambda pattern: usual not in pattern)
    chosen: dict[str, str] = {}
    for pattern in general:
        name = re.sub(r"\{\w+\}[-_.]?|[-_.]\{\w+\}", "", pattern)
        if name and len(chosen) < _MAX_WORKSPACES:
            chosen.setdefault(name, pattern)
    top = posixpath.commonpath([root for root in roots if _fits(root, chosen.values(), survey)] or roots)
    where = [f"roots = {_toml([f'/{top}/'])}"] if top not in ("", ".") else []
    yield (
        f"# Roots that read terraform.workspace: {len(roots)}. Name each workspace that they are planned in.\n"
        "# {root} is the root's folder, and {1}, {2}, ... are the folders on the way to it.\n"
        "# An optional workspace is skipped for a root that looks it up and has no entry for it."
    )
    for name, pattern in chosen.items():
        header = f"[environments.{_key(name)}]"
        optional = ["optional = true"] if len(roots) > 1 else []
        yield "\n".join([header, *where, f"workspace = {_toml(pattern)}", *optional])
    if not chosen:
        yield "\n".join(f"# {line}" for line in ["[environments.production]", *where, 'workspace = "production"'])


def _fits(root: str, patterns: Collection[str], survey: Survey) -> bool:
    return any(shape in patterns for name in survey.workspaces[root] for shape in _shapes(name, root))


def _shapes(workspace: str, root: str) -> list[str]:
    """Return the patterns, such as `{root}-prod`, that would give this workspace name for this root.

    The simplest is first.
    """
    folders = root.split("/")
    placeholders = [("{root}", folders[-1]), *((f"{{{at}}}", name) for at, name in enumerate(folders[:9], 1))]
    shapes = [
        re.sub(rf"(?<![^-_.]){re.escape(folder)}(?![^-_.])", placeholder, workspace, count=1)
        for placeholder, folder in placeholders
    ]
    return [shape for shape in shapes if shape != workspace] or [workspace]


def _toml(value: str | Sequence[str]) -> str:
    # JSON's strings and arrays are TOML's too.
    return json.dumps(value, ensure_ascii=False)
