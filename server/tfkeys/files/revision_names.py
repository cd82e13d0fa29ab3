"""Resolves a git revision name, such as `main~2`, `@{u}`, `v1^{commit}` or `main...HEAD`, to a commit."""

import os
import re
from pathlib import Path

from dulwich.graph import find_merge_base
from dulwich.objects import Commit, ObjectID
from dulwich.objectspec import AmbiguousShortId, parse_commit, parse_object, scan_for_short_id
from dulwich.refs import Ref
from dulwich.repo import Repo

from tfkeys.files.disk import InputError
from tfkeys.files.reftable import refs_in

_RANGE = re.compile(r"(?P<start>.*?)(?P<dots>\.\.\.?)(?P<end>.*)")
_STEP = re.compile(r"\^\{(?:commit)?\}|[~^]\d*")
_NAME_AND_STEPS = re.compile(rf"(?P<name>[^~^]+)(?P<steps>(?:{_STEP.pattern})*)")
_NAME_AND_BRACES = re.compile(r"(?P<name>.*)@\{(?P<braced>.+)\}")
# A whole or a short id, by itself or at the end of what `git describe` prints.
_COMMIT_ID = re.compile(r"(?:.+-\d+-g)?(?P<digits>[0-9a-fA-F]{4,})")
# git looks for a short name in these places, in this order.
_REF_PATTERNS = ("{}", "refs/{}", "refs/tags/{}", "refs/heads/{}", "refs/remotes/{}", "refs/remotes/{}/HEAD")
_REF_IN_GIT_FOLDER = re.compile(r"([A-Z_]+_)?HEAD")
_MAX_SYMBOLIC_REFS = 5


def commit_named(repository: Repo, name: str) -> tuple[ObjectID, ObjectID]:
    """Return the ids of the git commit that a name such as `main` stands for, and of its tree. Raises InputError."""
    names = _Names(repository)
    commit_id = _base_of(repository, names, name)
    return commit_id, names.commit(commit_id).tree


def _base_of(repository: Repo, names: "_Names", name: str) -> ObjectID:
    """Return the commit to compare with. For `main...HEAD` that is where the two diverged, as in `git diff`."""
    parts = _RANGE.fullmatch(name)
    if parts is None:
        return names.commit_id(name)
    start, end = (names.commit_id(parts[side] or "HEAD") for side in ("start", "end"))
    if end != names.commit_id("HEAD"):
        raise InputError(
            f"tfkeys compares a revision with the files that are checked out, and {parts['end']} is not checked out. "
            f"Check it out first, or give {parts['start']}{parts['dots']}HEAD"
        )
    if parts["dots"] == "..":
        return start
    if shared := find_merge_base(repository, [start, end]):
        return max(shared, key=lambda commit_id: names.commit(commit_id).commit_time)
    if repository.get_shallow():
        raise InputError(_not_in_shallow_clone(f"the commit at which {name} diverged"))
    raise InputError(f"the two sides of {name} have no commit in common")


class _Names:
    def __init__(self, repository: Repo) -> None:
        self._repository = repository
        # A linked worktree has a table of its own, for its HEAD.
        folders = [Path(folder, "reftable") for folder in (repository.commondir(), repository.controldir())]
        self._tables = [refs_in(folder) for folder in dict.fromkeys(folders) if folder.is_dir()]

    def commit(self, commit_id: ObjectID) -> Commit:
        """Return the commit with this id, or the one that `git replace` has put in its place."""
        return self._peeled(self._stored(f"refs/replace/{commit_id.decode()}") or commit_id.decode())

    def commit_id(self, name: str) -> ObjectID:
        try:
            parts = _NAME_AND_STEPS.fullmatch(name)
            if parts is None:
                raise KeyError(name)
            found = self._start(parts["name"]).id
            for step in _STEP.findall(parts["steps"]):
                found = self._after_step(found, step)
            return found
        except AmbiguousShortId:
            raise InputError(f"several commits start with {name}: give more of the id") from None
        except (LookupError, ValueError):
            raise InputError(self._why_unknown(name)) from None

    def _after_step(self, commit_id: ObjectID, step: str) -> ObjectID:
        """Return the commit that one suffix leads to: `~3` is the third ancestor, `^2` the second parent, and
        `^{commit}` itself.
        """
        number = 0 if step.endswith("}") else int(step[1:] or 1)
        for _ in range(number if step[0] == "~" else min(number, 1)):
            commit_id = self.commit(commit_id).parents[0 if step[0] == "~" else number - 1]
        # In a shallow clone, a commit may name a parent that is not there.
        return self._peeled(commit_id.decode()).id

    def _start(self, name: str) -> Commit:
        """Return the commit for a branch, tag or id that has no `~` or `^` suffix. Raise KeyError if there is none."""
        if parts := _NAME_AND_BRACES.fullmatch(name):
            ref = self._ref_named(parts["name"] or "HEAD")
            if parts["braced"].lower() in ("u", "upstream"):
                return self._start(self._upstream_of(self._followed(ref)))
            # Without a name, git reads the log of the current branch, and not that of HEAD.
            logged = os.fsencode(f"{ref if parts['name'] else self._followed(ref)}@{{{parts['braced']}}}")
            return self._peeled(parse_object(self._repository, logged).id.decode())
        try:
            return self._peeled(self._stored(self._followed(self._ref_named(name))))
        except KeyError:
            if (found := _COMMIT_ID.fullmatch(name)) is None:
                raise
            digits = found["digits"].lower().encode()
            return self._peeled(scan_for_short_id(self._repository.object_store, digits, Commit).id.decode())

    def _peeled(self, object_id: str) -> Commit:
        if not object_id:
            raise KeyError(object_id)
        return parse_commit(self._repository, object_id)

    def _ref_named(self, name: str) -> str:
        for pattern in _REF_PATTERNS:
            if self._stored(ref := pattern.format("HEAD" if name == "@" else name)):
                return ref
        raise KeyError(name)

    def _followed(self, ref: str) -> str:
        """Return the branch that a symbolic ref such as HEAD leads to."""
        for _ in range(_MAX_SYMBOLIC_REFS):
            if (stored := self._stored(ref)).startswith("ref: "):
                ref = stored.removeprefix("ref: ")
        return ref

    def _stored(self, ref: str) -> str:
        """Return what git stores for a ref: an object id, or `ref: ` and another ref's name.

        It is empty if there is no such ref.
        """
        name = Ref(os.fsencode(ref))
        for table in reversed(self._tables):
            if name in table:
                return os.fsdecode(table[name])
        if _REF_IN_GIT_FOLDER.fullmatch(ref) and (path := Path(self._repository.controldir(), ref)).is_file():
            # FETCH_HEAD has a line for each branch that was fetched, and a description after each id.
            return os.fsdecode(re.split(rb"[\t\r\n]", path.read_bytes())[0])
        is_in_files = ref.startswith("refs/") and not self._tables
        return os.fsdecode(self._repository.refs.read_ref(name) or b"") if is_in_files else ""

    def _upstream_of(self, ref: str) -> str:
        branch, config = ref.removeprefix("refs/heads/"), self._repository.get_config()
        try:
            remote, merged = (os.fsdecode(config.get((b"branch", os.fsencode(branch)), k)) for k in ("remote", "merge"))
        except KeyError:
            raise InputError(f"{branch} has no upstream branch; name the branch to compare with") from None
        return merged if remote == "." else f"refs/remotes/{remote}/{merged.removeprefix('refs/heads/')}"

    def _why_unknown(self, name: str) -> str:
        if self._stored(f"refs/remotes/origin/{name}"):
            return f"there is no revision {name} here; did you mean origin/{name}?"
        if self._repository.get_shallow():
            return _not_in_shallow_clone(f"the revision {name}")
        if name == "HEAD":
            return "the git repository has no commit to compare with yet"
        return (
            f"there is no revision {name} in the git repository; give a branch, a tag or a commit that has been fetched"
        )


def _not_in_shallow_clone(subject: str) -> str:
    return (
        f"{subject} is not in this shallow clone. Fetch it, or run `git fetch --unshallow`; "
        "with actions/checkout, set `fetch-depth: 0`"
    )
