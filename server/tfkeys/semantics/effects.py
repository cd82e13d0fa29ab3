"""What applying or replacing a resource does outside the state, and whether a data source must wait for that."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from tfkeys.config.addresses import STAND_IN, Address, AddressKind
from tfkeys.config.module import nested_type, repetition_name
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.deployed.changes import configuration_of
from tfkeys.evaluation.graph import Vertex, ancestors, is_resource
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.modules import some_scopes_of
from tfkeys.evaluation.probing import bindings_at
from tfkeys.evaluation.scopes import Module
from tfkeys.providers.traits import (
    acts_when_created,
    is_generator,
    is_local_file,
    lives_only_in_state,
    looks_nothing_up,
    may_write_any_file,
    opt_in_for,
    runs_a_program,
    trigger_argument,
    writers_of_catalogue,
)
from tfkeys.semantics.facts import may_be_unknown
from tfkeys.semantics.forms import Access, Ambient, Constant, Expr, Text, key_name, meaning, walk
from tfkeys.semantics.lower import lowered
from tfkeys.semantics.references import Codebase, attribute_at, uses_of
from tfkeys.semantics.values import value_of
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.references import dotted_names

# These write no file but those that their arguments name. Any other program could write anywhere.
_PLAIN_COMMANDS = frozenset({"cat", "date", "echo", "mkdir", "printf", "sleep", "test", "touch", "true"})


def evaluated_at_destroy(resource: Block) -> list[Block]:
    """Return a resource's destroy provisioners and, if it has any, the `connection` that they use.

    Terraform runs them from the state alone, so they may read nothing but `self`, `each.key` and `count.index`.
    """

    def runs_at_destroy(provisioner: Block) -> bool:
        when = provisioner.attributes.get("when")
        return when is not None and "destroy" in (when.literal, *dotted_names(when.tree))

    provisioners = list(filter(runs_at_destroy, resource.nested("provisioner")))
    return [*provisioners, *resource.nested("connection")] if provisioners else []


def acts_outside_the_state(resource: Vertex) -> bool:
    """Return whether applying a resource changes anything besides the state, through its provider or a provisioner."""
    module, address = resource
    return not lives_only_in_state(address.type) or bool(module.declared_block(address).nested("provisioner"))


def may_write_files(resource: Vertex) -> bool:
    module, address = resource
    writes_by_itself = is_local_file(address.type) or may_write_any_file(address.type)
    return writes_by_itself or bool(module.declared_block(address).nested("provisioner"))


def effect_of_replacement(module: Module, address: Address) -> str | None:
    """Describe what replacing a resource does that an update would not, such as "runs its provisioner again",
    or return None.
    """
    block, scope = module.declared_block(address), some_scopes_of(module)[0]
    if block.nested("provisioner"):
        return "runs its provisioner again"
    if is_generator(address.type):
        is_read = any(use.where.address.kind is not AddressKind.IMPORT for use in uses_of(scope, address))
        return "generates a new value" if is_read else None
    if acts_when_created(address.type):
        return "makes it start afresh"
    configuration = configuration_of(scope, address, STAND_IN)
    for name in configuration.names:
        nested = [inner for inner in block.blocks if nested_type(inner) == name]
        attributes = [attribute for inner in nested for attribute in inner.all_attributes()] or [block.attributes[name]]
        is_ignored = any(path[:1] in ((), (name,)) for path in configuration.ignored)
        if is_ignored and any(may_be_unknown(lowered(scope, address, attribute)) for attribute in attributes):
            return "updates the arguments that ignore_changes names"
    return None


def forcing_arguments(module: Module, address: Address) -> dict[str, list[Attribute]]:
    """Return the arguments of a resource that are known to replace it when they change, by paths such as
    `disk.size`.
    """
    scope = some_scopes_of(module)[0]
    configuration = configuration_of(scope, address, next(iter(expansion(scope, address).instances), STAND_IN))
    found: dict[str, list[Attribute]] = {}
    pending: list[tuple[Block, tuple[str, ...]]] = [(module.declared_block(address), ())]
    for block, path in pending:
        for name, written in block.attributes.items():
            dotted = ".".join((*path, name))
            forces = dotted == trigger_argument(address.type)
            forces = forces or bool(configuration.catalog.forces_replacement(configuration.request, dotted))
            if forces and not configuration.ignores((*path, name)[0]):
                found.setdefault(dotted, []).append(written)
        pending += [(inner, path if inner.type == "content" else (*path, nested_type(inner))) for inner in block.blocks]
    return found


class ReadsTheSameEarlier(NamedTuple):
    """The claim that a data source gives the same result before some resources are applied as after."""

    source: Vertex
    awaited: Sequence[Vertex]
    # With a `depends_on` of its own, somebody meant it to wait.
    has_own_depends_on: bool = False

    def doubt(self, codebase: Codebase | None = None) -> str | None:
        module, address = self.source
        paths = _filenames(self.source) if is_local_file(address.type) else []
        if not all(isinstance(content, str) for path in paths for content in _in_each_instance(path, "file({})")):
            return f"Without waiting, {address} would read a file that is not there until something has been applied."
        for writer in ancestors(self.awaited):
            if writer[0].address_of(writer[1]) != module.address_of(address) and self._may_read_from(writer, paths):
                return f"Without waiting, {address} would be read before {writer[1]}, and it may read what that makes."
        return None

    def _may_read_from(self, writer: Vertex, paths: list[Expr]) -> bool:
        type_name, writer_type = self.source[1].type, writer[1].type
        if looks_nothing_up(type_name):
            return bool(writer_type) and writer_type == opt_in_for(type_name)
        if runs_a_program(writer_type) or (paths and may_write_any_file(writer_type)):
            return True
        if not (is_resource(writer) and acts_outside_the_state(writer)):
            return False
        if paths:
            return any(self._could_write(writer, path) for path in paths)
        name = attribute_at(some_scopes_of(self.source[0])[0], self.source[1], "name")
        writers = writers_of_catalogue(type_name, key_name(name.parts[0] if isinstance(name, Text) else name) or "")
        has_provisioner = bool(writer[0].declared_block(writer[1]).nested("provisioner"))
        return writers is None or self.has_own_depends_on or has_provisioner or writer_type.startswith(writers)

    def _could_write(self, resource: Vertex, path: Expr) -> bool:
        """Return whether applying a resource could write the file at `path`.

        A file in the module's own folder is taken to be safe from simple provisioner commands that do not name it.
        """
        block = resource[0].declared_block(resource[1])
        names = [os.path.basename(str(filename)) for filename in _in_each_instance(path, "{}")]
        if is_local_file(resource[1].type):
            written = [] if repetition_name(block) else [value_of(other).data for other in _filenames(resource)]
            if not written or any(not isinstance(other, str) or os.path.basename(other) in names for other in written):
                return True
        is_the_modules_own = any(
            meaning(part) == meaning(Access(Ambient("path"), Constant("module"))) for part in walk(path)
        )
        provisioners = block.nested("provisioner")
        if self.has_own_depends_on or not is_the_modules_own:
            return bool(provisioners)
        return not all(_plainly_spares(provisioner, names) for provisioner in provisioners)


def _filenames(block: Vertex) -> list[Expr]:
    """Return the `filename` of a block, in each instance of its module."""
    found = (attribute_at(scope, block[1], "filename") for scope in some_scopes_of(block[0]))
    return [filename for filename in found if filename]


def _in_each_instance(path: Expr, template: str) -> list[object]:
    """Put an argument's text into the HCL `template`, and return the result's value in each instance of the
    argument's block.
    """
    scope, address, attribute = path.where[:3]
    tree = parse_expression(template.format(attribute.text))
    instances = [bindings for _, bindings in bindings_at(scope, address, attribute)] or [{}]
    return [evaluate(scope, attribute, bindings, tree).data for bindings in instances]


def _plainly_spares(provisioner: Block, names: list[str]) -> bool:
    command = provisioner.literal("command")
    if (
        not isinstance(command, str)
        or "interpreter" in provisioner.attributes
        or any(name in command for name in names)
    ):
        return False
    programs = {step.split()[0] for step in re.split(r"[;&|\n]", command) if step.strip()}
    return programs <= _PLAIN_COMMANDS and not re.search(r"[$`*?(\[]", command)
