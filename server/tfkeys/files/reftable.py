"""Reads the branches and tags of a git repository that stores them in the reftable format (git's `technical/reftable`).

dulwich's own reader misses the refs of a table that has more than one block, and the HEAD of a linked worktree.
"""

from collections.abc import Iterator
from pathlib import Path

_DELETED, _OBJECT, _OBJECT_AND_PEELED, _SYMBOLIC = range(4)


def refs_in(folder: Path) -> dict[bytes, bytes]:
    """Read every ref in a reftable folder.

    Each name maps to an object id, or to `ref: ` and the name of another ref.
    """
    found: dict[bytes, bytes | None] = {}
    # A later table overrides an earlier one.
    for name in (folder / "tables.list").read_text().split():
        found.update(_Table((folder / Path(name).name).read_bytes()).refs())
    return {name: target for name, target in found.items() if target}


class _Table:
    def __init__(self, content: bytes) -> None:
        self._content = content
        is_version_one = content[4] == 1
        self._position = 24 if is_version_one else 28
        self._id_size = 20 if is_version_one or content[24:28] == b"sha1" else 32

    def refs(self) -> Iterator[tuple[bytes, bytes | None]]:
        # The length of the first block counts the file's header too.
        block_start = 0
        while self._take(1) == b"r":
            block_end = block_start + int.from_bytes(self._take(3), "big")
            restart_count = int.from_bytes(self._content[block_end - 2 : block_end], "big")
            yield from self._records(end=block_end - 2 - 3 * restart_count)
            self._position = max(block_end, self._position)
            while self._content[self._position] == 0:
                self._position += 1
            block_start = self._position

    def _records(self, end: int) -> Iterator[tuple[bytes, bytes | None]]:
        name = b""
        while self._position < end:
            shared_length = self._number()
            own_length, kind = divmod(self._number(), 8)
            name = name[:shared_length] + self._take(own_length)
            self._number()  # The update that wrote it.
            if kind == _DELETED:
                yield name, None
            elif kind == _SYMBOLIC:
                yield name, b"ref: " + self._take(self._number())
            else:
                ids = self._take(self._id_size * (2 if kind == _OBJECT_AND_PEELED else 1))
                yield name, ids[: self._id_size].hex().encode()

    def _take(self, length: int) -> bytes:
        self._position += length
        return self._content[self._position - length : self._position]

    def _number(self) -> int:
        value = -1
        while True:
            byte = self._take(1)[0]
            value = (value + 1) << 7 | byte & 0x7F
            if byte < 0x80:
                return value
