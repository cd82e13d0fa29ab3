"""Works out the files that Terraform finds when a Terragrunt unit runs a module.

Terragrunt copies the source's files into a working folder, copies the unit's own files over those, and then writes
what `generate` and `remote_state` say.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from tfkeys.config.module import ModuleContents, contents_of, is_config_file, visible_files
from tfkeys.files.view import Files
from tfkeys.syntax.outline import SourceFile
from tfkeys.syntax.places import Place, Span
from tfkeys.terragrunt.faults import UnitFault
from tfkeys.terragrunt.generated.blocks import SIGNATURE, Generated
from tfkeys.terragrunt.generated.pieces import sketch_of
from tfkeys.terragrunt.units import Unit

_NAMED_FOR_SETTINGS = re.compile(r"(?:^|[^a-z])(?:providers?|backend|versions?)(?:[^a-z]|$)")
_DECLARATION = re.compile(r'^\s*(?:variable|locals|resource|data|module|output)\s*["{]', re.MULTILINE)


class UnseenCode(NamedTuple):
    """Something that may put Terraform code into a unit's module, where tfkeys does not see it."""

    # These two complete the sentence "... was not analysed, because ...".
    subject: str
    cause: str
    place: Place


class UnitModule(NamedTuple):
    folder: str
    # The Terraform files of the source and of the unit's own folder that are left, by name.
    written: Mapping[str, str]
    generated: Mapping[str, Generated]
    unseen: Sequence[UnseenCode]
    # The Terraform files that are generated into a folder below the module's. tfkeys does not read them.
    in_subfolders: Sequence[Generated]
    # Where Terragrunt refuses to replace or remove a file.
    conflicts: Sequence[UnitFault]

    @property
    def copied(self) -> list[str]:
        """Return the files that come from the unit's own folder."""
        return [path for path in self.written.values() if os.path.dirname(path) != self.folder]

    @property
    def may_lack_declarations(self) -> bool:
        return bool(self.unseen) or any(map(may_hide_declarations, self.generated.values()))

    @property
    def taken_for_settings(self) -> list[str]:
        """Return the generated files whose text tfkeys lacks, and assumes to hold only providers and the like."""
        opaque = (file for file in self.generated.values() if file.code.may_lack_declarations)
        return [file.name for file in opaque if not may_hide_declarations(file)]

    def added_files(self, files: Files) -> list[SourceFile]:
        return [*filter(None, map(files.parsed, self.copied)), *(file.code.file for file in self.generated.values())]

    def contents(self, files: Files, reads_tofu: bool) -> ModuleContents:
        """Return what the module declares, in written and generated files together.

        The result's `files` lists only the written ones, which a user can open.
        """
        names = visible_files([*self.written, *self.generated], reads_tofu)
        parsed = (
            self.generated[name].code.file if name in self.generated else files.parsed(self.written[name])
            for name in names
        )
        contents = contents_of(list(filter(None, parsed)))
        return contents._replace(
            files=tuple(self.written[name] for name in names if name in self.written),
            is_complete=contents.is_complete and not self.may_lack_declarations,
        )


def may_hide_declarations(file: Generated) -> bool:
    """Return whether a generated file may declare variables, locals or resources that tfkeys cannot see.

    A file such as `provider.tf`, whose text a script gives, is taken to hold only what its name says, unless the known
    part of its text shows a declaration.
    """
    return file.code.may_lack_declarations and (
        not _NAMED_FOR_SETTINGS.search(file.name) or bool(_DECLARATION.search(sketch_of(file.pieces)))
    )


def unit_module(files: Files, unit: Unit, root: str) -> UnitModule:
    """Return the files that Terraform finds when `unit` runs the module in `root`: its own, copied and generated."""
    folders = dict.fromkeys([root, files.real(unit.own_folder)])
    written = {
        name: os.path.join(at, name)
        for at in folders
        for name in sorted(files.names(at))
        if is_config_file(name) and not any(fnmatchcase(name, each.removeprefix("**/")) for each in unit.not_copied)
    }
    generated: dict[str, Generated] = {}
    conflicts = []
    unseen = [
        UnseenCode("The file that this hook writes", "tfkeys runs no hooks", place) for place in unit.hooks_writing_code
    ]
    for file in unit.generated:
        if not is_config_file(file.name) or "/" in file.name:
            continue
        existing = written.get(file.name)
        is_foreign = existing is not None and not files.lines(existing).line(0).rstrip().endswith(SIGNATURE)
        is_refused = is_foreign and file.action in ("overwrite_terragrunt", "remove_terragrunt")
        # A download holds what earlier runs wrote, with or without a signature.
        if existing and (is_refused or file.action == "error") and not files.is_downloaded(existing):
            if not file.code.omitted:
                conflicts.append(UnitFault(_conflict(file), file.place))
        elif file.is_disabled:
            if file.action.startswith("remove"):
                written.pop(file.name, None)
        elif file.action != "skip" or not (existing or file.name in generated):
            if written.pop(file.name, None) and file.may_be_disabled:
                cause = "tfkeys cannot tell whether this block, which replaces it, is disabled"
                unseen.append(UnseenCode(f"The module's own {file.name}", cause, file.place))
            generated[file.name] = file
    enabled = [file for file in unit.generated if not file.is_disabled]
    cause = "its path cannot be worked out without running Terragrunt"
    unseen += [UnseenCode("A generated file", cause, file.place) for file in enabled if not file.name]
    in_subfolders = [file for file in enabled if _is_in_subfolder(file.name) and is_config_file(file.name)]
    return UnitModule(root, written, generated, unseen, in_subfolders, conflicts)


def _is_in_subfolder(path: str) -> bool:
    return "/" in path and not os.path.isabs(path)


def _conflict(file: Generated) -> str:
    verb, argument = ("remove", "if_disabled") if file.is_disabled else ("overwrite", "if_exists")
    setting = f'`{argument} = "{file.action}"`'
    return f"The module already has a file `{file.name}`, which Terragrunt refuses to {verb} with {setting}."


def templates_of(unit: Unit) -> set[str]:
    """Return the files whose text a unit's `generate` blocks take, through `file()` or `templatefile()`."""
    return {piece.origin.path for file in unit.generated for piece in file.pieces if isinstance(piece.origin, Span)}


def folders_called_by_additions(files: Files, module: UnitModule) -> set[str]:
    """Return the local modules that the unit's own files and its generated ones call."""

    def sources() -> Iterator[str]:
        for file in module.added_files(files):
            yield from (str(call.literal("source")) for call in file.body.nested("module"))

    local = (source for source in sources() if (source.startswith(".") or os.path.isabs(source)) and "\0" not in source)
    return {files.real(os.path.join(module.folder, source)) for source in local}
