"""One unknown variable makes all of a template's result unknown. The keys come from a second rendering, without it.

The keys stay what they were, so no address changes.
"""

from collections.abc import Iterator

from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.draft import Declined, Draft
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.origins import IDENTIFIERS, attribute_read, written_at
from tfkeys.refactor.project import Project
from tfkeys.refactor.snippets import unused_name
from tfkeys.syntax import nodes
from tfkeys.validation.sites import Site

_STAND_IN, _ANOTHER = '"known-after-apply"', '"another"'
_MAX_DEPTH = 20


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    home = Cursor.of(site).through_locals()
    loop = home.as_loop
    source = loop.source if loop else Cursor.of(site).bare
    if (
        site.kind is not SiteKind.FOR_EACH
        or not source.value.is_unknown
        or (loop and (not loop.key or loop.node.groups))
    ):
        return
    try:
        outline, other = (_rendered_with(source, stand_in, 0) for stand_in in (_STAND_IN, _ANOTHER))
    except Declined:
        return
    if outline == other:
        return

    def whole(collection: str) -> str:
        return home.replaced({loop.node.source: collection}) if loop else collection

    keys, other_keys = (home.value_of(whole(it)).data for it in (outline, other))
    if not (isinstance(keys, dict) and isinstance(other_keys, dict)) or keys.keys() != other_keys.keys():
        return
    draft = Draft()
    named = draft.add_local(source, f"{site.address.name}_outline", outline, project)
    if loop is None:
        draft.replace(source, f"{{ for key in keys({named}) : key => {source.operand}[key] }}")
    else:
        name = loop.node.value_name
        key = loop.node.key_name or unused_name("key", home.text)
        for read in (it for it in loop.value.references() if it.root_name == name):
            draft.replace(read.without_steps(len(read.steps)), f"{source.operand}[{key}]")
        header = nodes.Node().at(loop.node.start + home.text.index("for"), loop.node.source.end)
        draft.replace(home.at(header), f"for {key}, {name} in {named}")
    action = "take the keys from the template, rendered without its unknown values"
    yield Proposal(action, draft.edits, "assumes that those values add no key to the document")


def _rendered_with(cursor: Cursor, stand_in: str, depth: int) -> str:
    """The expression, with its locals written out, and a fixed text for each id that a template is given."""
    if not cursor.holds_unknown:
        return cursor.text
    written = cursor.through_locals()
    node, arguments = written.node, written.arguments_of("templatefile")
    if len(arguments) == 2 and isinstance(variables := arguments[1].node, nodes.Object):
        unknown = [it for _, value in variables.entries if (it := written.at(value)).holds_unknown]
        template = written.value_of(f"file({arguments[0].text})").data
        # A directive could test one of the values.
        if not isinstance(template, str) or "%{" in template or not all(map(_is_an_identifier, unknown)):
            raise Declined
        return written.replaced({it.node: stand_in for it in unknown})
    if depth < _MAX_DEPTH and written.arguments_of("jsondecode", "split", "trimspace", "yamldecode"):
        return written.replaced({it: _rendered_with(written.at(it), stand_in, depth + 1) for it in node.children()})
    if depth < _MAX_DEPTH and written.rest:
        owner = written.without_steps(len(written.rest))
        return written.replaced({owner.node: _rendered_with(owner, stand_in, depth + 1)})
    raise Declined


def _is_an_identifier(cursor: Cursor) -> bool:
    """One short word, which cannot hold a line break or a separator."""
    read = attribute_read(written_at(cursor))
    return read is not None and read[2] in IDENTIFIERS and cursor.value.kind == "string"
