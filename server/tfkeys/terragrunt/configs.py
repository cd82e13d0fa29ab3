"""Reads one Terragrunt file, and resolves the references in it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from tfkeys.engines import NEWEST, TERRAFORM, Engine
from tfkeys.evaluation.expressions.access import OTHER_ATTRIBUTES
from tfkeys.functions.context import OutOfReach
from tfkeys.syntax.nodes import Attr, Node
from tfkeys.syntax.outline import Attribute, Block, SourceFile
from tfkeys.syntax.places import Place
from tfkeys.terragrunt.dependencies import Dependency, OutputsOf, dependencies_of
from tfkeys.terragrunt.environment import Variables, assumption_in
from tfkeys.terragrunt.evaluation import Derivation, UnitEvaluator, fetched, not_understood
from tfkeys.terragrunt.faults import UnitFault, fault_of, lacking, undefined
from tfkeys.terragrunt.files import Copies, FilesOfCopies, UnitFiles, joined
from tfkeys.terragrunt.inputs import Inputs, UnitInput, assumed_inputs, merged_inputs, written_inputs
from tfkeys.values.errors import EvalError
from tfkeys.values.types import MAPPINGS
from tfkeys.values.value import Value, object_value

_VALUES_FILE = "terragrunt.values.hcl"
_AUTOINCLUDE_FILE = "terragrunt.autoinclude.hcl"
# A unit reads a handful of files. This ends a chain of them that never would.
_MAX_FILES_READ = 200


class Include(NamedTuple):
    # Empty for an `include` block with no label.
    name: str
    place: Place
    # None if its path is opaque or leads to no file.
    config: Config | None
    # `shallow`, `deep` or `no_merge`.
    strategy: str
    path: Value | None = None


class Autoinclude(NamedTuple):
    """The `autoinclude` block of a stack's `unit` or `stack` block."""

    # The stack's file, with the block as its body.
    file: SourceFile
    # What `local`, `values`, `unit` and `stack` mean in the stack.
    names: Mapping[str, Value]


class Surroundings(NamedTuple):
    """All that a unit or a stack gets from outside its own files."""

    variables: Variables = Variables()
    # These three come from the stack that creates it, if one does.
    copies: Copies = Copies()
    values: Inputs | None = None
    autoinclude: Autoinclude | None = None
    # Without it, the outputs of every dependency are opaque.
    outputs_of: OutputsOf = lambda _: None


class Reading:
    """What the files of one unit share while it is read."""

    def __init__(self, unit_folder: str, files: UnitFiles, surroundings: Surroundings) -> None:
        self.unit_folder = unit_folder
        self.files = files
        self.surroundings = surroundings
        self.derivations: dict[Value, Derivation] = {}
        # These two show a template, which makes sense only where a stack or a person copies it to.
        self.lacks_values = False
        self.lacks_file_above = False
        self._configs: dict[str, Config | None] = {}

    @property
    def paths(self) -> list[str]:
        """Return the paths of the files that were loaded as configurations of their own, as opposed to being
        included.
        """
        return [config.file.path for config in self._configs.values() if config]

    def exists(self, path: str) -> bool:
        """Return whether a file exists, as Terragrunt would see it. Raise OutOfReach if tfkeys may not look there."""
        return self.files.exists(self.surroundings.copies.original(path))

    def parsed(self, path: str) -> SourceFile | None:
        """Return a parsed file as Terragrunt would see it, or None if it is missing.

        Raise OutOfReach if it may not be read.
        """
        return self.files.parsed(self.surroundings.copies.original(path))

    def config(self, path: str) -> Config | None:
        """Load a Terragrunt file as a configuration of its own, not as an include.

        None if it is missing. Raises OutOfReach.
        """
        if path not in self._configs:
            if len(self._configs) == _MAX_FILES_READ:
                raise OutOfReach
            file = self.parsed(path)
            self._configs[path] = file and Config(file, os.path.dirname(path), self)
        return self._configs[path]


class Config:
    """One Terragrunt file, whose locals, includes and inputs are evaluated on demand.

    Implements the evaluator's `Names`.
    """

    # Terragrunt has the functions of Terraform built in, whichever engine it goes on to run.
    engine = Engine(TERRAFORM, NEWEST[TERRAFORM])

    def __init__(self, file: SourceFile, folder: str, reading: Reading, included_by: Config | None = None) -> None:
        """Wrap a parsed file. `folder` is where Terragrunt finds it, which in a stack is not where the original
        lies.
        """
        self.file = file
        self.folder = folder
        self.reading = reading
        self.included_by = included_by
        self.is_autoinclude = False
        # What `get_terragrunt_dir()` gives: an included file works on behalf of the one that includes it.
        self.working_folder: str = included_by.folder if included_by else folder
        self.files = FilesOfCopies(reading.files, reading.surroundings.copies, folder)
        self.locals = {name: local for block in file.body.nested("locals") for name, local in block.attributes.items()}
        # The names to which a stack gives a meaning, such as `unit`.
        self.names: Mapping[str, Value] = {}
        # What would stop Terragrunt, in the parts of the file that have been evaluated.
        self.faults: list[UnitFault] = []
        self._results: dict[object, Value] = {}
        self._includes: list[Include] | None = None
        self._dependencies: dict[str, Dependency] | None = None
        self._is_finding_dependencies = False

    def evaluate(self, attribute: Attribute, node: Node | None = None) -> Value:
        return UnitEvaluator(self, attribute).run(node)

    def argument(self, block: Block, name: str) -> Value | None:
        return self.evaluate(block.attributes[name]) if name in block.attributes else None

    def setting(self, name: str) -> Value | None:
        """Return a top-level attribute, from the unit's file or an included one, whichever takes precedence.

        None if it is unset.
        """
        return next(filter(None, (layer.argument(layer.file.body, name) for layer in reversed(self.layers))), None)

    def note_failure(self, attribute: Attribute, error: EvalError) -> None:
        # An autoinclude may replace the very input that fails, and then newer releases do not mind.
        is_replaceable = attribute.name == "inputs" and self.autoinclude is not None
        if not (is_replaceable or self.file.problems) and (fault := fault_of(attribute, error)):
            self.faults.append(fault)

    def resolve(self, root: str, steps: Sequence[Node]) -> tuple[Value, int]:
        name = steps[0].name if steps and isinstance(steps[0], Attr) else None
        if root in self.names:
            return self.names[root], 0
        if root == "local":
            return (self._local(name), 1) if name else (self.all_locals(), 0)
        if root == "include":
            return self._exposed(), 0
        if root == "dependency":
            return self._dependency(name, steps)
        if root == "feature" and name:
            return object_value({"value": self._once((root, name), lambda: self._feature(name))}), 1
        if root == "values" and self.values:
            if name and not self.values.others and name not in self.values.named:
                message = f"`values.{name}` is not set. Add it to the `values` that the stack gives."
                raise lacking(message, name, self.values.named)
            return self._once(root, self.values.as_value), 0
        if root == "values":
            self.reading.lacks_values = True
            return fetched("the values that a Terragrunt stack gives this unit"), 0
        if root == "var":
            raise lacking("A Terragrunt file cannot read Terraform's variables. Use a local instead.", root, ())
        return not_understood(f"{root} is not defined"), 0

    @property
    def includes(self) -> list[Include]:
        if self._includes is None:
            # The path of an include cannot ask about the includes.
            self._includes = []
            self._includes = [self._include(block) for block in self.file.body.nested("include")]
        return self._includes

    @cached_property
    def autoinclude(self) -> Config | None:
        """Return the unit's autoinclude file, or None.

        It is merged like an include, but overrides the unit's own file.
        """
        if self.included_by or self.folder != self.reading.unit_folder:
            return None
        file, names = self.reading.surroundings.autoinclude or (None, {})
        with suppress(OutOfReach):
            file = file or self.reading.parsed(os.path.join(self.folder, _AUTOINCLUDE_FILE))
        if file is None or file.body is self.file.body:
            return None
        config = Config(file, self.folder, self.reading, self)
        config.names, config.is_autoinclude = names, True
        return config

    @property
    def layers(self) -> list[Config]:
        """Return the files whose settings apply, weakest first."""
        included = [include.config for include in self.includes if include.config and include.strategy != "no_merge"]
        return [*included, self, *filter(None, [self.autoinclude])]

    @cached_property
    def inputs(self) -> Inputs:
        """Return the file's `inputs`, merged over those of the files that it includes.

        Its autoinclude's come on top.
        """
        inputs = written_inputs(self)
        if self.autoinclude:
            inputs = merged_inputs(inputs, self.autoinclude.inputs, deep=False)
        for include in reversed(self.includes):
            if include.strategy != "no_merge":
                inherited = include.config.inputs if include.config else Inputs({}, _unread(include))
                inherited = assumed_inputs(inherited, assumption_in(include.path) if include.path else None)
                inputs = merged_inputs(inherited, inputs, deep=include.strategy == "deep")
        return inputs

    @cached_property
    def values(self) -> Inputs | None:
        """Return the `values` that a stack or `terragrunt.values.hcl` gives the unit, or None if there are none."""
        reading = self.reading
        if reading.surroundings.values and self.working_folder == reading.unit_folder:
            return reading.surroundings.values
        with suppress(OutOfReach):
            config = reading.config(os.path.join(self.working_folder, _VALUES_FILE))
            if config and config.file.problems:
                return Inputs({}, config.attributes_as_value())
            if config and config is not self:
                written = config.file.body.attributes.items()
                return Inputs({name: UnitInput(config.evaluate(value), value.name_place) for name, value in written})
        return None

    @property
    def dependencies(self) -> Mapping[str, Dependency]:
        """Return the `dependency` blocks of this file and of the files that it includes, by name."""
        if self._dependencies is None:
            self._dependencies, self._is_finding_dependencies = {}, True
            self._dependencies, self._is_finding_dependencies = dependencies_of(self), False
        return self._dependencies

    def labelled(self, type_: str) -> Iterator[tuple[str, Mapping[str, Value], Place]]:
        """Yield the label, evaluated arguments and place of each block of a type.

        Entries of `generate = { ... }` count too.
        """
        for block in self.file.body.nested(type_):
            arguments = {name: self.evaluate(attribute) for name, attribute in block.attributes.items()}
            if self.file.path.endswith(".json") and type_ != "remote_state":
                # In JSON, the labels read as the arguments of one block.
                yield from ((label, entries_in(entry), block.header_place) for label, entry in arguments.items())
            else:
                yield "".join(block.labels), arguments, block.header_place
        if attribute := self.file.body.attributes.get(type_):
            value = self.evaluate(attribute)
            entries = entries_in(value) if type_ == "generate" and not value.unresolved else {"": value}
            for label, entry in entries.items():
                arguments = {OTHER_ATTRIBUTES: entry} if entry.unresolved else entries_in(entry)
                yield label, arguments, attribute.name_place

    def as_value(self) -> Value:
        """Return this file as the object that `read_terragrunt_config()` or an exposed `include` gives."""

        def build() -> Value:
            other = not_understood(f"a setting of {os.path.basename(self.file.path)}")
            if self.file.problems:
                return other
            sources = [self.argument(block, "source") for block in self.file.body.nested("terraform")]
            terraform = {"source": next(filter(None, sources), other), OTHER_ATTRIBUTES: other}
            parts = {"locals": self.all_locals(), "inputs": self.inputs.as_value()}
            if generate := {label: object_value(dict(given)) for label, given, _ in self.labelled("generate")}:
                parts["generate"] = object_value(generate)
            for _, given, _ in self.labelled("remote_state"):
                parts["remote_state"] = object_value({OTHER_ATTRIBUTES: other, **given})
            return object_value(parts | {"terraform": object_value(terraform), OTHER_ATTRIBUTES: other})

        return self._once("config", build)

    def attributes_as_value(self) -> Value:
        """Return a file of plain `name = value` lines, such as a var file, as one object."""
        if self.file.problems:
            return not_understood(f"{os.path.basename(self.file.path)} does not parse")
        return object_value({name: self.evaluate(value) for name, value in self.file.body.attributes.items()})

    def all_locals(self) -> Value:
        return object_value({name: self._local(name) for name in self.locals})

    def _once(self, key: object, compute: Callable[[], Value]) -> Value:
        if key not in self._results:
            # Whatever asks for it before it is done is part of a cycle.
            self._results[key] = not_understood("a value refers to itself")
            self._results[key] = compute()
        return self._results[key]

    def _local(self, name: str) -> Value:
        if name in self.locals:
            return self._once(self.locals[name], lambda: self.evaluate(self.locals[name]))
        if self.file.problems or self.file.path.endswith(".json"):
            return not_understood(f"local.{name} is not defined")
        raise undefined("local", name, self.locals)

    def _dependency(self, name: str | None, steps: Sequence[Node]) -> tuple[Value, int]:
        unit = self.included_by or self
        dependencies = unit.dependencies
        if name and name in dependencies:
            return dependencies[name].resolve(steps)
        is_all_read = not any(layer.file.problems or layer.file.path.endswith(".json") for layer in unit.layers)
        if (
            name
            and is_all_read
            and all(include.config for include in unit.includes)
            and not unit._is_finding_dependencies
        ):
            raise undefined("dependency", name, dependencies)
        return fetched("the outputs of a dependency"), 0

    def _include(self, block: Block) -> Include:
        attribute, strategy = block.attributes.get("path"), self.argument(block, "merge_strategy")
        path, config = self.argument(block, "path"), None
        # Terragrunt refuses an include inside an included file.
        if path and isinstance(path.data, str) and not self.included_by and not (strategy and strategy.unresolved):
            with suppress(OutOfReach):
                found = joined(self.folder, path.data)
                if file := self.reading.parsed(found):
                    config = Config(file, os.path.dirname(found), self.reading, self)
                elif attribute and not path.marks:
                    self.faults.append(
                        UnitFault("This include names a file that does not exist.", attribute.value_place)
                    )
        return Include(
            "".join(block.labels), block.header_place, config, strategy.data if strategy else "shallow", path
        )

    def _exposed(self) -> Value:
        exposed = {each.name: each.config.as_value() if each.config else _unread(each) for each in self.includes}
        if not exposed:
            return not_understood("include is not defined")
        return exposed[""] if "" in exposed else object_value(exposed)

    def _feature(self, name: str) -> Value:
        for config in reversed((self.included_by or self).layers):
            for block in config.file.body.nested("feature"):
                if list(block.labels) == [name] and (default := config.argument(block, "default")):
                    return default
        return not_understood(f"feature.{name} has no default")


def entries_in(value: Value) -> dict[str, Value]:
    """Return the entries of a known map or object, each carrying the whole value's marks.

    Any other value gives none.
    """
    is_known = value.kind in MAPPINGS and isinstance(value.data, dict)
    return {key: entry.marked(value.marks) for key, entry in value.data.items()} if is_known else {}


def _unread(include: Include) -> Value:
    return not_understood("an included file cannot be found", include.place)
