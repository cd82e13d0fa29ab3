"""The arguments and nested blocks of a resource type that are probed."""

from collections.abc import Iterator

from tfkeys.providers.schema import BlockSchema, Field
from tools.provider_table.samples import LEFT_ALONE, Path, is_required, is_settable

# In a type with more arguments than this, a nested block that recurs is probed in one place only.
_MANY_ARGUMENTS = 1000


class Outline:
    """Lists a type's fields by path. Types such as `aws_wafv2_web_acl` repeat a few blocks thousands of times."""

    def __init__(self, root: BlockSchema) -> None:
        self.root = root
        self.fields: dict[Path, Field] = {}
        self._shapes: dict[int, int] = {}
        self._numbers: dict[object, int] = {}
        self._places: dict[object, Path] = {}
        self.is_huge = count_arguments(root) > _MANY_ARGUMENTS
        queue: list[tuple[Path, BlockSchema]] = [((), root)]
        for parent, block in queue:
            for name, field in block.fields.items():
                path = (*parent, name)
                if self.probed_at(path, field) == path:
                    self.fields[path] = field
                    if isinstance(field.content, BlockSchema):
                        queue.append((path, field.content))
        settable = [path for path in self.fields if all(is_argument(way, self.fields[way]) for way in way_to(path))]
        self.arguments = sorted(path for path in settable if not isinstance(self.fields[path].content, BlockSchema))
        self.blocks = sorted(path for path in settable if isinstance(self.fields[path].content, BlockSchema))

    def probed_at(self, path: Path, field: Field) -> Path:
        """Return the path where this field is probed, which for a recurring block is its shallowest place."""
        if not self.is_huge or not isinstance(field.content, BlockSchema):
            return path
        return self._places.setdefault((path[0], path[-1], self._shape(field)), path)

    def enclosing_set(self, path: Path) -> Path | None:
        """Return the outermost set of blocks around an argument. A plan cannot name anything inside a set."""
        return next((way for way in way_to(path[:-1]) if self.fields[way].nesting == "set"), None)

    def _shape(self, field: Field) -> object:
        if not isinstance(field.content, BlockSchema):
            return field.flags.rstrip("m"), field.content
        if id(field.content) not in self._shapes:
            inner = tuple((name, self._shape(part)) for name, part in field.content.fields.items())
            self._shapes[id(field.content)] = self._numbers.setdefault(inner, len(self._numbers))
        return field.flags.rstrip("m"), field.nesting, self._shapes[id(field.content)]


def is_argument(path: Path, field: Field) -> bool:
    """Whether users write this field."""
    return is_required(field) or (is_settable(field) and not (len(path) == 1 and path[0] in LEFT_ALONE))


def count_arguments(block: BlockSchema) -> int:
    return sum(
        count_arguments(field.content) if isinstance(field.content, BlockSchema) else 1
        for field in block.fields.values()
    )


def way_to(path: Path) -> Iterator[Path]:
    """Yield the path of each block on the way to a field, and then the field's own."""
    return (path[:length] for length in range(1, len(path) + 1))


def is_within(path: Path, outer: Path) -> bool:
    return path[: len(outer)] == outer


def halves(paths: list[Path]) -> list[list[Path]]:
    """Split sorted paths in two, as near the top as possible, since the arguments of one block fail together."""
    for depth in range(1, max(map(len, paths)) + 1):
        starts = list(dict.fromkeys(path[:depth] for path in paths))
        if len(starts) > 1:
            first = set(starts[: len(starts) // 2])
            return [[path for path in paths if (path[:depth] in first) is is_first] for is_first in (True, False)]
    return []
