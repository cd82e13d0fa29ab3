"""Turns each `run` block of a `.tftest.hcl` file into a deployment that starts from an empty state."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.deployments import Assignment, Deployment
from tfkeys.config.module import is_local_source
from tfkeys.deployments.repository.model import Repository
from tfkeys.paths import real_path, shown
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute, Block, SourceFile
from tfkeys.syntax.references import dotted_names, free_references


class Run(NamedTuple):
    deployment: Deployment
    # Whether verifying the deployment shows that the run still passes.
    is_covered: bool
    # None if the file cannot be read in full.
    block: Block | None = None


class ModuleTests(NamedTuple):
    """A test file, and those of its `run` blocks that plan one module."""

    file: SourceFile
    runs: list[Block]

    @property
    def blocks(self) -> list[Block]:
        """Return the `run` blocks that plan this module, and the file's other top-level blocks, which apply to
        every run.
        """
        return [block for block in self.file.body.blocks if block.type != "run" or block in self.runs]

    @property
    def attributes(self) -> list[Attribute]:
        return [attribute for block in self.blocks for attribute in block.all_attributes()]

    @property
    def overrides(self) -> list[Block]:
        """Return the `override_resource`, `override_data` and `override_module` blocks that apply to these runs."""
        candidates = [inner for block in self.blocks for inner in (block, *block.blocks)]
        return [block for block in candidates if block.type.startswith("override_")]


def runs_in(path: str, repository: Repository) -> Iterator[Run]:
    """Yield a deployment for each `run` block of a Terraform test file that runs a local module."""
    file = repository.files.parsed(path)
    if not file:
        return
    for home in _modules_tested_by(path, repository):
        if file.problems or path.endswith(".json"):
            yield Run(Deployment(home, is_test_run=True), False)
            continue
        for run in file.body.nested("run"):
            sources = [str(block.literal("source")) for block in run.nested("module")]
            if sources and not is_local_source(sources[0]):
                continue
            folder = real_path(os.path.join(home, *sources[:1]))
            blocks = [*file.body.nested("variables"), *run.nested("variables")]
            inputs = {name: attribute for block in blocks for name, attribute in block.attributes.items()}
            variables = tuple(
                Assignment(name, attribute) for name, attribute in inputs.items() if _is_constant(attribute)
            )
            name = f"{shown(path)}, run {' '.join(run.labels)}"
            is_covered = len(variables) == len(inputs) and _sees_no_keys(run) and not _overrides(file.body, run)
            yield Run(
                Deployment(folder, name, variables=variables, takes_given_var_files=False, is_test_run=True),
                is_covered,
                run,
            )


def _modules_tested_by(path: str, repository: Repository) -> set[str]:
    """Return the folders of the modules that a test file may be testing: its own folder, or the module above it."""
    folder = os.path.dirname(path)
    above = repository.module_around(os.path.dirname(folder))
    if folder in repository.module_folders and not os.path.basename(folder).startswith("test"):
        return {folder}
    return {folder, above or folder}.intersection(repository.module_folders)


def _is_constant(attribute: Attribute) -> bool:
    return next(free_references(attribute.tree), None) is None


def _overrides(*blocks: Block) -> bool:
    """Return whether the blocks contain an `override_*` block, whose target address a change of keys could break."""
    return any(inner.type.startswith("override_") or _overrides(inner) for block in blocks for inner in block.blocks)


def _sees_no_keys(run: Block) -> bool:
    """Return whether a test's `run` block asserts only on outputs and numbers of instances, which no fix changes."""
    for attribute in (attribute for block in run.nested("assert") for attribute in block.attributes.values()):
        lengths = [
            node for node in nodes.walk(attribute.tree) if isinstance(node, nodes.Call) and node.name == "length"
        ]
        counted = [argument for call in lengths for argument in call.arguments]
        for reference in free_references(attribute.tree):
            names = dotted_names(reference)
            is_counted = reference in counted and len(reference.steps) == 1 and names[0] not in ("var", "local")
            if names[0] != "output" and not is_counted:
                return False
    return "expect_failures" not in run.attributes
