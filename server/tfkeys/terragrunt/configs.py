"""One Terragrunt file, and what the references in it mean."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from tfkeys.engines import NEWEST, TERRAFORM, Engine
from tfkeys.evaluation.expressions.access import OTHER_ATTRIBUTES
from tfkeys.functions.context import OutOfReach
from tfkeys.syntax.nodes import Attr, Node
from tfkeys.syntax.outline import Attribute, Block, SourceFile
from tfkeys.syntax.places import Place
from tfkeys.terragrunt.evaluation import UnitEvaluator, fetched, not_understood
from tfkeys.terragrunt.files import UnitFiles, joined
from tfkeys.terragrunt.inputs import Inputs, merged_inputs, written_inputs
from tfkeys.values.value import Value, object_value

_VALUES_FILE = "terragrunt.values.hcl"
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


class Reading:
    """What the files of one unit share while it is read."""

    def __init__(self, unit_folder: str, files: UnitFiles) -> None:
        self.unit_folder = unit_folder
        self.files = files
        self._configs: dict[str, Config | None] = {}

    @property
    def paths(self) -> list[str]:
        """The files that have been read in their own right."""
        return [config.file.path for config in self._configs.values() if config]

    def config(self, path: str) -> Config | None:
        """A file in its own right, rather than included in another. Raises OutOfReach."""
        if path not in self._configs:
            if len(self._configs) == _MAX_FILES_READ:
                raise OutOfReach
            file = self.files.parsed(path)
            self._configs[path] = file and Config(file, self)
        return self._configs[path]


class Config:
    """Implements the evaluator's `Names`."""

    # Terragrunt has the functions of Terraform built in, whichever engine it goes on to run.
    engine = Engine(TERRAFORM, NEWEST[TERRAFORM])

    def __init__(self, file: SourceFile, reading: Reading, included_by: Config | None = None) -> None:
        self.file = file
        self.reading = reading
        self.included_by = included_by
        self.folder = os.path.dirname(file.path)
        # What `get_terragrunt_dir()` gives: an included file works on behalf of the one that includes it.
        self.working_folder: str = included_by.folder if included_by else self.folder
        self.files = reading.files.seen_from(self.folder)
        self.locals = {name: it for block in file.body.nested("locals") for name, it in block.attributes.items()}
        self._results: dict[object, Value] = {}
        self._includes: list[Include] | None = None

    def evaluate(self, attribute: Attribute, node: Node | None = None) -> Value:
        return UnitEvaluator(self, attribute).run(node)

    def argument(self, block: Block, name: str) -> Value | None:
        return self.evaluate(block.attributes[name]) if name in block.attributes else None

    def resolve(self, root: str, steps: Sequence[Node]) -> tuple[Value, int]:
        name = steps[0].name if steps and isinstance(steps[0], Attr) else None
        if root == "local":
            return (self._local(name), 1) if name else (self._all_locals(), 0)
        if root == "include":
            return self._exposed(), 0
        if root == "dependency":
            named = [step.name for step in steps[:3] if isinstance(step, Attr)]
            return self._once(tuple(named), lambda: fetched(".".join([root, *named]))), 0
        if root == "feature" and name:
            return object_value({"value": self._once((root, name), lambda: self._feature(name))}), 1
        if root == "values":
            return self._once(root, self._values), 0
        return not_understood(f"{root} is not defined"), 0

    @property
    def includes(self) -> list[Include]:
        if self._includes is None:
            # The path of an include cannot ask about the includes.
            self._includes = []
            self._includes = [self._include(block) for block in self.file.body.nested("include")]
        return self._includes

    @property
    def layers(self) -> list[Config]:
        """The files whose settings apply, weakest first."""
        return [*(it.config for it in self.includes if it.config and it.strategy != "no_merge"), self]

    @cached_property
    def inputs(self) -> Inputs:
        """Its own, over those of the files that it includes."""
        inputs = written_inputs(self)
        for include in reversed(self.includes):
            if include.strategy != "no_merge":
                inherited = include.config.inputs if include.config else Inputs({}, _unread(include))
                inputs = merged_inputs(inherited, inputs, deep=include.strategy == "deep")
        return inputs

    def as_value(self) -> Value:
        """What `read_terragrunt_config()` and an exposed include give."""

        def build() -> Value:
            other = not_understood(f"a setting of {os.path.basename(self.file.path)}")
            if self.file.problems:
                return other
            sources = [self.argument(block, "source") for block in self.file.body.nested("terraform")]
            terraform = {"source": next(filter(None, sources), other), OTHER_ATTRIBUTES: other}
            parts = {"locals": self._all_locals(), "inputs": self.inputs.as_value()}
            return object_value(parts | {"terraform": object_value(terraform), OTHER_ATTRIBUTES: other})

        return self._once("config", build)

    def attributes_as_value(self) -> Value:
        """For a file of plain `name = value` lines."""
        if self.file.problems:
            return not_understood(f"{os.path.basename(self.file.path)} does not parse")
        return object_value({name: self.evaluate(it) for name, it in self.file.body.attributes.items()})

    def _once(self, key: object, compute: Callable[[], Value]) -> Value:
        if key not in self._results:
            # Whatever asks for it before it is done is part of a cycle.
            self._results[key] = not_understood("a value refers to itself")
            self._results[key] = compute()
        return self._results[key]

    def _local(self, name: str) -> Value:
        if name not in self.locals:
            return not_understood(f"local.{name} is not defined")
        return self._once(self.locals[name], lambda: self.evaluate(self.locals[name]))

    def _all_locals(self) -> Value:
        return object_value({name: self._local(name) for name in self.locals})

    def _include(self, block: Block) -> Include:
        path, strategy = self.argument(block, "path"), self.argument(block, "merge_strategy")
        file = None
        # Terragrunt refuses an include inside an included file.
        if path and isinstance(path.data, str) and not self.included_by and not (strategy and strategy.unresolved):
            with suppress(OutOfReach):
                file = self.reading.files.parsed(joined(self.folder, path.data))
        config = file and Config(file, self.reading, self)
        return Include("".join(block.labels), block.header_place, config, strategy.data if strategy else "shallow")

    def _exposed(self) -> Value:
        exposed = {it.name: it.config.as_value() if it.config else _unread(it) for it in self.includes}
        return exposed[""] if "" in exposed else object_value(exposed)

    def _feature(self, name: str) -> Value:
        for config in reversed((self.included_by or self).layers):
            for block in config.file.body.nested("feature"):
                if list(block.labels) == [name] and (default := config.argument(block, "default")):
                    return default
        return not_understood(f"feature.{name} has no default")

    def _values(self) -> Value:
        with suppress(OutOfReach):
            if config := self.reading.config(os.path.join(self.working_folder, _VALUES_FILE)):
                return config.attributes_as_value()
        return fetched("the values that a Terragrunt stack gives this unit")


def _unread(include: Include) -> Value:
    return not_understood("an included file cannot be found", include.place)
