"""Random trees of Terragrunt files, each around one unit."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from tfkeys.terragrunt.generated.blocks import SIGNATURE

_NAMES = ("alpha", "beta", "gamma", "delta", "tags", "zones")
_FILE_NAMES = ("one.tf", "two.tf", "three.tf", "a_override.tf", "plain.tf", "signed.tf", "beside.tf")
_VARIABLES = ("STAGE", "REGION", "TEAM")
_WORDS = ('"dev"', '"prod"', '"a b"', '"<é>"', '""', '"eu-west-1"')
_PATHS = ("path_relative_to_include()", "get_path_from_repo_root()", "basename(get_terragrunt_dir())")
_BASE_MODULE = """variable "zones" { type = set(string) }
resource "terraform_data" "subnet" { for_each = var.zones }
output "zones" { value = var.zones }
output "name" { value = "base-${length(var.zones)}" }
output "sizes" { value = { for zone in var.zones : zone => length(zone) } }
output "id" { value = terraform_data.subnet["a"].id }
"""


class Tree(NamedTuple):
    files: dict[str, str]
    # These three are folders, from the top. The last two are empty if the tree has no such thing.
    unit: str
    stack: str
    dependency: str
    # The environment variables that the process has, and those in the `env` table of `.tfkeys.toml`.
    process: dict[str, str]
    table: dict[str, str]
    features: set[str]

    def write(self, top: Path) -> None:
        for name, text in self.files.items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_text(text)
        subprocess.run(["git", "init", "--quiet", str(top)], check=True)


class TreeMaker:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._features: set[str] = set()
        # Terragrunt writes its files in no set order, so no two blocks may have the same path.
        self._free_paths = random.sample(_FILE_NAMES, len(_FILE_NAMES))

    def tree(self) -> Tree:
        has_stack, has_dependency = self._uses("stack", 0.4), self._uses("dependency", 0.35)
        has_source = not self._uses("no source", 0.15)
        own = "catalog/app" if has_stack else "live/prod/app"
        module = "modules/app" if has_source else own
        files = {
            f"{module}/main.tf": "# main\n",
            f"{module}/plain.tf": "# plain\n",
            f"{module}/signed.tf": f"# {SIGNATURE}\n# signed\n",
            "shared/text.tf": 'locals { text = "${path.module}" }\n',
            "shared/template.tpl": 'locals {\n%{ for item in items ~}\n  # ${item}\n%{ endfor ~}\n  a = "${word}"\n}\n',
            "live/prod/env.hcl": f"locals {{\n  word = {self._text(_WORDS)}\n  data = {self._value(_WORDS)}\n}}\n",
        }
        if has_source and self._uses("files beside the unit", 0.3):
            files[f"{own}/{self._random.choice(['beside.tf', 'plain.tf'])}"] = "# beside\n"
        included = self._included(files)
        words = [*_WORDS, "local.word", "include.root.locals.word", *(["values.word"] * 3 * has_stack)]
        text = included + f"locals {{\n  word = {self._text(_WORDS)}\n}}\n"
        text += 'terraform {\n  source = "${get_repo_root()}/modules//app"\n}\n' * has_source
        data = ["values.data"] * has_stack
        if has_dependency:
            text += self._dependency(files)
            words += [f"dependency.base.outputs.{name}" for name in ("name", "name", "id")]
            words += ['try(dependency.base.outputs.mocked, "no mock")'] * 2
            data += ["dependency.base.outputs.zones", "dependency.base.outputs.sizes"]
        if self._uses("mistake", 0.06):
            mistakes = ["local.none", "include.root.locals.none", "dependency.base.outputs.mocked"]
            text += self._generate("wrong", [self._random.choice(mistakes)], is_certain=True)
        files[f"{own}/terragrunt.hcl"] = text + self._settings(words, data)
        unit = self._stack(files) if has_stack else own
        if not has_stack and self._uses("autoinclude", 0.2):
            files[f"{own}/terragrunt.autoinclude.hcl"] = self._inputs(_WORDS, ())
        process, table = (self._variables(prefix) for prefix in ("process", "table"))
        if table:
            lines = "".join(f"env.{name} = {json.dumps(value)}\n" for name, value in table.items())
            files[".tfkeys.toml"] = f"[environments.generated]\n{lines}"
        return Tree(files, unit, "live/prod" * has_stack, "base" * has_dependency, process, table, self._features)

    def _uses(self, feature: str, chance: float) -> bool:
        if is_used := self._random.random() < chance:
            self._features.add(feature)
        return is_used

    def _variables(self, prefix: str) -> dict[str, str]:
        return {
            name: self._random.choice([f"{prefix}-{name}", "prod"])
            for name in _VARIABLES
            if self._random.random() < 0.3
        }

    def _included(self, files: dict[str, str]) -> str:
        """Writes the files that the unit includes, and gives its `include` blocks."""
        blocks = ""
        for name in ["root", "more"][: 1 + self._uses("two includes", 0.4)]:
            env = 'read_terragrunt_config(find_in_parent_folders("env.hcl")).locals'
            text = f"locals {{\n  env = {env}\n  word = {self._text([*_WORDS, *_PATHS, 'local.env.word'])}\n}}\n"
            files[f"live/{name}.hcl"] = text + self._settings([*_WORDS, *_PATHS, "local.word"], ["local.env.data"])
            strategy = self._random.choice(["shallow", "shallow", "deep", "deep", "no_merge"])
            path = f'find_in_parent_folders("{name}.hcl")'
            blocks += f'include "{name}" {{\n  path = {path}\n  expose = true\n  merge_strategy = "{strategy}"\n}}\n'
        return blocks

    def _dependency(self, files: dict[str, str]) -> str:
        zones = json.dumps(["a", *self._random.sample(["bb", "ccc"], self._random.randint(0, 2))])
        files["base/base.tf"], files["base/terragrunt.hcl"] = _BASE_MODULE, f"inputs = {{ zones = {zones} }}\n"
        mocks = 'mock_outputs = { name = "mock", id = "mock", mocked = "mock", zones = ["m"], sizes = { m = 1 } }'
        strategy = self._random.choice(["no_merge", "shallow", "deep_map_only"])
        commands = self._random.choice(['["plan", "init"]', '["validate"]', "[]"])
        lines = [
            'config_path = "${get_repo_root()}/base"',
            mocks,
            f'mock_outputs_merge_strategy_with_state = "{strategy}"',
        ]
        lines.append(
            self._random.choice([f"mock_outputs_allowed_terraform_commands = {commands}"] * 3 + ["skip_outputs = true"])
        )
        return 'dependency "base" {\n' + "".join(f"  {line}\n" for line in lines) + "}\n"

    def _stack(self, files: dict[str, str]) -> str:
        """Writes the stacks, and gives the folder in which the unit is created."""
        folder, path, words = "live/prod", "live/prod", list(_WORDS)
        for type_, source in [("stack", "catalog/inner"), ("unit", "catalog/app")][
            not self._uses("nested stack", 0.4) :
        ]:
            is_beside, name = self._random.random() < 0.25, self._random.choice(["app", "group/app"])
            lines = [f'source = "${{get_repo_root()}}/{source}"', f'path = "{name}"']
            lines.append(f"no_dot_terragrunt_stack = {json.dumps(is_beside)}")
            lines.append(f"values = {{ word = {self._text([*words, 'local.word'])}, data = {self._value(words)} }}")
            body = "".join(f"  {line}\n" for line in lines)
            files[f"{path}/terragrunt.stack.hcl"] = (
                f'locals {{\n  word = {self._text(words)}\n}}\n{type_} "app" {{\n{body}}}\n'
            )
            folder, path = f"{folder}/{'' if is_beside else '.terragrunt-stack/'}{name}", source
            words += ["values.word"] * 4
        return folder

    def _settings(self, words: Sequence[str], data: Sequence[str]) -> str:
        labels = self._random.sample(
            ["first", "second", "third", "fourth", "fifth", "sixth"], self._random.randint(0, 2)
        )
        text = self._inputs(words, data) + "".join(self._generate(label, words) for label in labels)
        if self._uses("remote_state", 0.15):
            generate = 'generate = { path = "backend.tf", if_exists = "overwrite" }'
            text += f'remote_state {{\n  backend = "local"\n  {generate}\n  config = {{ path = "a.tfstate" }}\n}}\n'
        return text

    def _inputs(self, words: Sequence[str], data: Sequence[str]) -> str:
        def entries() -> str:
            names = self._random.sample(_NAMES, self._random.randint(1, 4))
            # Only lists go by the name zones, since Terragrunt refuses to merge a list deeply with anything else.
            values = (f"[{self._value(words)}]" if name == "zones" else self._no_list(words, data) for name in names)
            return "{\n" + "".join(f"  {name} = {value}\n" for name, value in zip(names, values, strict=True)) + "}"

        return f"inputs = {self._random.choice([entries(), f'merge({entries()}, {entries()})'])}\n"

    def _no_list(self, words: Sequence[str], data: Sequence[str]) -> str:
        # Each value has a key of its own, so that it seldom meets another in a deep merge.
        key, value = self._random.randrange(40), self._random.choice([*data, self._value(words)])
        return self._random.choice(
            [self._text(words), f"{{ k{key} = {value}, both = {{ n{key % 2} = {self._text(words)} }} }}"]
        )

    def _generate(self, label: str, words: Sequence[str], is_certain: bool = False) -> str:
        random = self._random
        path = self._free_paths.pop()
        if_exists = random.choice(["overwrite"] * 8 + ["skip"] * 4 + ["overwrite_terragrunt"] * 2 + ["error"])
        lines = [f'path = "{path}"', f'if_exists = "{if_exists}"']
        lines.append(f"contents = {words[0] if is_certain else self._contents(words)}")
        if self._uses("disable", 0.15):
            lines += ["disable = true", f'if_disabled = "{random.choice(["skip", "remove", "remove_terragrunt"])}"']
        lines += ["disable_signature = true"] * (random.random() < 0.2)
        return f'generate "{label}" {{\n' + "".join(f"  {line}\n" for line in lines) + "}\n"

    def _contents(self, words: Sequence[str]) -> str:
        text, random = self._text(words), self._random
        lines = [
            f'locals {{ a = "${{{self._text(words)}}}" }}',
            f"locals {{ b = ${{jsonencode({self._value(words)})}} }}",
            'locals { c = "$${var.c} %%{ if true }" }',
            f'%{{ if {self._text(words)} == "prod" }}\n    # prod\n    %{{ else ~}}\n    # other\n    %{{ endif }}',
            f"%{{ for item in [{self._text(words)}, {self._text(words)}] ~}}\n      # ${{item}}\n    %{{ endfor ~}}",
        ]
        heredoc = "".join(f"    {line}\n" for line in random.sample(lines, random.randint(1, 4)))
        shared = "${get_repo_root()}/shared"
        return random.choice(
            [
                *(f"<<{flush}EOT\n{heredoc}EOT" for flush in ("", "-", "-")),
                f'"locals {{\\n  a = \\"${{{text}}}\\"\\n}}"',
                f'file("{shared}/text.tf")',
                f'templatefile("{shared}/template.tpl", {{ word = {text}, items = [{self._text(words)}, 2] }})',
                f'join("\\n", [for item in [{text}, "b"] : "# ${{item}}"])',
            ]
        )

    def _text(self, words: Sequence[str], depth: int = 2) -> str:
        random = self._random
        if depth == 0 or random.random() < 0.45:
            return random.choice(words)
        first, second = self._text(words, depth - 1), self._text(words, depth - 1)
        if random.random() < 0.04:
            return 'run_cmd("--terragrunt-quiet", "echo", "ran")'
        return random.choice(
            [
                *[f'get_env("{random.choice(_VARIABLES)}", {first})'] * 2,
                f'"${{{first}}}-${{{second}}}"',
                f"upper({first})",
                f'({first} == "prod" ? {second} : "other")',
                f'lookup({{ prod = {first} }}, {second}, "none")',
            ]
        )

    def _value(self, words: Sequence[str], depth: int = 2) -> str:
        random = self._random
        if depth == 0 or random.random() < 0.4:
            return random.choice([self._text(words), self._text(words), "1.50", "true", "7"])
        first, second = self._value(words, depth - 1), self._value(words, depth - 1)
        keys = random.sample("abc", 2)
        return random.choice(
            [
                f"[{first}, {second}]",
                *[f"{{ {keys[0]} = {first}, {keys[1]} = {second} }}"] * 2,
                f"toset([{self._text(words)}, {self._text(words)}])",
            ]
        )
