"""`try` and `can` give an unknown for a value that is only partly unknown. `lookup` and a test for the key do not."""

from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind
from tfkeys.refactor.callers import given_for, is_run_as_a_root
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.draft import Draft
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.origins import entry_of
from tfkeys.refactor.project import Project
from tfkeys.refactor.snippets import unused_name
from tfkeys.syntax import nodes
from tfkeys.syntax.quoting import quoted
from tfkeys.validation.sites import Site

_ACTION = "do without try() or can(), which hides keys that are known"
_RISK = "other errors in that expression are no longer caught"
_MAX_DEPTH = 40


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    draft = Draft()
    for cursor in Cursor.of(site).upstream():
        if not draft.covers(cursor) and (text := _instance_test(cursor) or _key_test(cursor, project)):
            draft.replace(cursor, text)
    # One at a time first, so that as little as possible is touched.
    yield from (Proposal(_ACTION, [edit], _RISK) for edit in draft.edits[:3])
    if len(draft.edits) > 1:
        yield Proposal(_ACTION, draft.edits, _RISK)


def _key_test(cursor: Cursor, project: Project) -> str | None:
    arguments = cursor.arguments_of("try", "can")
    if len(arguments) != (1 if cursor.argument_of("can") else 2) or not any(it.is_unknown for it in cursor.values):
        return None
    if len(arguments) == 2 and arguments[0].refers_to(AddressKind.VARIABLE, AddressKind.LOCAL):
        # A name that is declared cannot fail.
        return arguments[0].text
    read, last = arguments[0], next(reversed(arguments[0].steps), None)
    if last is None or (read.target and not read.rest) or any(isinstance(it, nodes.Splat) for it in read.steps):
        return None
    if isinstance(last, nodes.Index) and isinstance(last.key, nodes.Numeral):
        return None
    owner = read.without_steps(1)
    key = quoted(last.name) if isinstance(last, nodes.Attr) else read.at(last.children()[0]).text
    # lookup() works out the key and the fallback in any case, and catches no error in them.
    unguarded = [*map(read.at, last.children()), *arguments[1:]]
    is_there = _is_always_a_map(owner, project) and not any(map(_may_fail, unguarded))
    # The keys of a map are known even when its values are not, so this `try` hides nothing.
    keys = f"keys({owner.text})" if is_there else f"try(keys({owner.text}), [])"
    has_key = f"contains({keys}, {key})"
    if any(_may_fail(read.at(it)) for it in last.children()):
        has_key = f"try(contains(keys({owner.text}), {key}), false)"
    if len(arguments) == 1:
        return has_key
    if is_there:
        return f"lookup({owner.text}, {key}, {arguments[1].text})"
    if arguments[1].text == "{}":
        name = unused_name("key", cursor.attribute.text)
        return f"{{ for {name} in try(keys({read.text}), []) : {name} => {read.text}[{name}] }}"
    return f"{has_key} ? {read.text} : {arguments[1].operand}"


def _may_fail(cursor: Cursor) -> bool:
    """Whether it reads a part of something, which may be missing."""
    return any(
        it.rest and it.text not in ("each.key", "each.value", "terraform.workspace") for it in cursor.references()
    )


def _is_always_a_map(cursor: Cursor, project: Project) -> bool:
    """Whether it is a map or an object, and not null or missing, whatever the inputs."""
    written = _written(cursor, project, 0)
    return written is not None and all(
        isinstance(it.node, nodes.Object) or (it.as_loop and it.as_loop.key) or it.arguments_of("merge")
        for it in written
    )


def _written(cursor: Cursor, project: Project, depth: int) -> list[Cursor] | None:
    """All the expressions that it can be, from any caller. None if that cannot be told, as for a root's input."""
    cursor = cursor.through_locals()
    node, variable, loop = cursor.node, cursor.refers_to(AddressKind.VARIABLE), cursor.declaring_loop
    last = next(reversed(cursor.steps), None)
    options: list[Cursor | None] | None
    if depth > _MAX_DEPTH or (variable and is_run_as_a_root(cursor.scope, project)):
        return None
    if variable:
        options = list(given_for(cursor.scope, variable, project))
    elif isinstance(node, nodes.Conditional):
        options = [cursor.at(node.if_true), cursor.at(node.if_false)]
    elif isinstance(last, nodes.Attr) and cursor.rest:
        owners = _written(cursor.without_steps(1), project, depth + 1)
        options = None if owners is None else [entry_of(owner, last.name) for owner in owners]
    elif loop and cursor.text == loop.node.value_name:
        sources = _written(loop.source, project, depth + 1)
        options = None if sources is None else [element for source in sources for element in _elements(source)]
    else:
        return [cursor]
    found = [option and _written(option, project, depth + 1) for option in options or ()]
    return None if options is None or None in found else [it for each in found for it in each or ()]


def _elements(collection: Cursor) -> list[Cursor | None]:
    node = collection.node
    if isinstance(node, nodes.Tuple):
        return [collection.at(item) for item in node.items]
    if isinstance(node, nodes.Object):
        return [collection.at(value) for _, value in node.entries]
    return [collection.at(node.value) if isinstance(node, nodes.For) and not node.groups else None]


def _instance_test(cursor: Cursor) -> str | None:
    """`try(resource[0], null) == null` and `can(resource[0])` only ask whether there is an instance."""
    node, tried, is_missing = cursor.node, cursor.argument_of("can"), False
    if isinstance(node, nodes.Binary) and node.operator in ("==", "!=") and cursor.at(node.right).text == "null":
        arguments, is_missing = cursor.at(node.left).arguments_of("try"), node.operator == "=="
        tried = arguments[0] if len(arguments) == 2 and arguments[1].text == "null" else None
    block, address = tried and tried.target_block, tried and tried.target_address
    if not (tried and block and "count" in block.attributes):
        return None
    # A module's output may be null though its instance is there.
    readings = [f"{address}[0]", *([f"{address}[0].id"] if block.type != "module" else [])]
    return f"length({address}) {'==' if is_missing else '>'} 0" if tried.text in readings else None
