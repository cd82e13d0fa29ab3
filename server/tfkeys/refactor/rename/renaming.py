"""Builds and verifies the edit that gives a definition a new name."""

import os
import re
from itertools import groupby

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.config.module import CALL_ARGUMENTS
from tfkeys.edit.editor import Edited, Editor
from tfkeys.edit.printer import CannotWrite
from tfkeys.edit.rendering import TextEdit, applied
from tfkeys.engines import Behaviour
from tfkeys.paths import shown
from tfkeys.refactor.model import Fix, Proposal, Renaming, Unsafe, withheld
from tfkeys.refactor.project import Project, is_data_file
from tfkeys.refactor.rename.moves import MovedHistory, history_of, require_no_past, with_move
from tfkeys.refactor.rename.symbols import Symbol, declarations_in
from tfkeys.refactor.verify.verification import verify
from tfkeys.semantics.mentions import Mention, MentionKind, unfollowed_reads_of_output
from tfkeys.syntax.outline import Block
from tfkeys.syntax.places import Span
from tfkeys.syntax.quoting import is_name
from tfkeys.wording import some_of

_IN_STATE = (AddressKind.RESOURCE, AddressKind.MODULE)
# A `module` block has arguments and blocks of these names, so no variable may.
_RESERVED = CALL_ARGUMENTS | {"lifecycle", "locals", "provider", "_"}


def require_renamable(project: Project, symbol: Symbol) -> None:
    """Raise Unsafe if the definition is declared in a file that tfkeys does not edit, such as a generated one."""
    for declaration in symbol.declarations:
        if where := project.why_read_only(declaration.path):
            raise Unsafe(f"{symbol.address} is declared {where}, which tfkeys does not edit.")


def renamed(project: Project, symbol: Symbol, name: str) -> Fix:
    """Return the verified fix that renames a definition.

    If the rename is refused, the fix has a `reason` and no texts.
    """
    new = symbol.address._replace(name=name)
    action = f"Rename {symbol.address} to {new}"
    try:
        require_renamable(project, symbol)
        _require_free(project, symbol, new)
        edit = _edit(project, symbol, new)
    except (Unsafe, CannotWrite) as obstacle:
        return withheld(action, Unsafe(str(obstacle)))
    return verify(Proposal(action, edit, renames=Renaming(symbol.folder, symbol.address, new)), project)


def _require_free(project: Project, symbol: Symbol, new: Address) -> None:
    if not is_name(new.name):
        raise Unsafe(
            f"{new.name!r} is not a valid name. A name starts with a letter or an underscore, and has only letters, "
            "digits, underscores and dashes."
        )
    if new.kind is AddressKind.VARIABLE and new.name in _RESERVED:
        raise Unsafe(f"Terraform reserves {new.name!r} for module blocks, so no variable can have that name.")
    for taken in declarations_in(project, symbol.folder, new):
        raise Unsafe(f"{new} is already declared, in {_line_of(project, taken)}.")


def _line_of(project: Project, span: Span) -> str:
    return f"{shown(span.path)}:{project.snapshot.files.lines(span.path).position(span.start)[0] + 1}"


def _edit(project: Project, symbol: Symbol, new: Address) -> Edited:
    old, needs_move = symbol.address, symbol.address.kind in _IN_STATE
    if needs_move and not project.oldest_engine(symbol.scope.plan).has(Behaviour.MOVED_BLOCKS):
        raise Unsafe(f"Renaming {old} takes a moved block, and Terraform has those only from release 1.1 on.")
    if old.kind is AddressKind.OUTPUT:
        for read in unfollowed_reads_of_output(symbol.scope, old.name, project):
            raise Unsafe(
                f"{_line_of(project, read.where.span)} hands on all the outputs of the module at once, so tfkeys "
                f"cannot find every use of {old.name}. Name the outputs that are needed there, and rename again."
            )
    for name in sorted(project.snapshot.files.names(symbol.folder)):
        path = os.path.join(symbol.folder, name)
        if name.endswith(".tfquery.hcl") and re.search(rf"\b{re.escape(str(old))}(?![\w-])", project.text(path)):
            raise Unsafe(f"{shown(path)} uses {old}, and tfkeys does not edit query files.")
    for tested in project.tests_of(symbol.folder):
        if not tested.runs and old.name in tested.file.text:
            raise Unsafe(f"{shown(tested.file.path)} may use {old}, and it is JSON or has a syntax error.")
    history = history_of(project, symbol) if needs_move else MovedHistory()
    require_no_past(project, symbol, new, history)
    mentions = [mention.name for mention in symbol.mentions if not _records_the_past(project, mention, history)]
    editor, in_data = Editor(project), []
    for span in sorted({*symbol.declarations, *mentions}):
        if project.text(span.path)[span.start : span.end] != old.name:
            raise Unsafe(f"{_line_of(project, span)} spells {old.name} in a way that tfkeys cannot edit.")
        if is_data_file(span.path):
            in_data.append(TextEdit(span, new.name))
        else:
            editor.rename(span, new.name)
    texts = editor.result().texts
    for path, edits in groupby(in_data, key=lambda edit: edit.span.path):
        texts[path] = applied(project.text(path), list(edits))
    return Edited(with_move(project, texts, symbol, new, history) if needs_move else texts, ())


def _records_the_past(project: Project, mention: Mention, history: MovedHistory) -> bool:
    file = project.parsed(mention.name.path) if mention.kind is MentionKind.ADDRESS else None

    def holds_it(block: Block) -> bool:
        return block.place.span.start <= mention.name.start < block.place.span.end

    return any(
        not history.follows_the_name(block) for block in filter(holds_it, file.body.nested("moved") if file else ())
    )


def why_confirm(project: Project, symbol: Symbol) -> str:
    """Return a warning about who outside the repository may depend on the name, or "" if nobody can."""
    address = symbol.address
    if address.kind not in (AddressKind.VARIABLE, AddressKind.OUTPUT):
        return ""
    if why := project.why_published(symbol.folder):
        return f"Other repositories may use {address}, since {why}. They will break until they use the new name."
    if all(deployment.is_test_run for deployment in project.deployments_rooted_at(symbol.folder)):
        return ""
    if address.kind is AddressKind.VARIABLE:
        return (
            f"{address} is an input of a root module. A pipeline or a workspace that sets it, with -var or "
            f"TF_VAR_{address.name}, must use the new name too."
        )
    readers = some_of(list(map(shown, _remote_readers(project, address.name))))
    return (
        f"{address} is an output of a root module. What reads it from the state, such as terraform_remote_state or a "
        "script, must use the new name once this is applied."
        + (f" These files may read it: {readers}." if readers else "")
    )


def _remote_readers(project: Project, name: str) -> list[str]:
    """Return the files that seem to read an output of this name from a state, as `outputs.name`.

    They read the state and not the code, so they must not change before the rename has been applied.
    """
    read = re.compile(rf'\boutputs(?:\.|\["){re.escape(name)}(?![\w-])')
    paths = project.snapshot.repository.paths((".tf", ".tofu", ".hcl"))
    return [path for path in paths if read.search(project.snapshot.files.text(path) or "")]
