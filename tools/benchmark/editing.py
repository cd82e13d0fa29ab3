"""Keystrokes, hovers and code actions through the real server."""

import json
import re
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from tools.benchmark.client import Client, span_at

Row = tuple[str, str]

_SAMPLES = 60
# About the gap between two keystrokes of a fast typist.
_PAUSE = 0.05


def _spread(seconds: Sequence[float]) -> str:
    return (
        f"p50 {1000 * statistics.median(seconds):.0f} ms, p95 {1000 * statistics.quantiles(seconds, n=20)[-1]:.0f} ms"
    )


def _timed(action: Callable[[], object]) -> float:
    time.sleep(_PAUSE)
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def _edit(client: Client, path: Path, text: str) -> list[dict[str, object]]:
    client.type(path, text)
    return client.diagnostics(path)


def _changing(text: str, pattern: str, replacement: Callable[[int], str]) -> Callable[[int], str]:
    match = re.search(pattern, text)
    if match is None:
        raise SystemExit(f"the stack has nothing like {pattern!r} to edit")
    return lambda number: text[: match.start(1)] + replacement(number) + text[match.end(1) :]


def _edits(stack: Path) -> dict[str, tuple[Path, Callable[[int], str]]]:
    """The stack calls terraform-aws-modules/eks as `module "eks"`. Each edit differs from all before it."""
    caller = next(path for path in sorted(stack.glob("*.tf")) if 'module "eks"' in path.read_text())
    installed = json.loads((stack / ".terraform/modules/modules.json").read_text())["Modules"]
    child = stack / next(record["Dir"] for record in installed if record["Key"] == "eks") / "main.tf"
    own, theirs = caller.read_text(), child.read_text()
    in_call = r'(?s)module "eks".*?'
    half = "  tags = merge(local.tags, { Name = lower(var.name) })"
    return {
        "a module argument (a node group's key)": (
            caller,
            _changing(own, in_call + r"eks_managed_node_groups\s*=.*?(\w+)\s*=[^>]", lambda number: f"group{number}"),
        ),
        "a local in a child module (`create`)": (
            child,
            _changing(theirs, r"\n  create\s*= (var\.create)", lambda number: f"var.create && {number} % 2 == 1"),
        ),
        "an unrelated attribute": (
            caller,
            _changing(own, in_call + r'cluster_version\s*=\s*"([^"]*)"', lambda number: f"1.{number}"),
        ),
        "a half-typed line": (
            caller,
            _changing(own, in_call + r"version[^\n]*\n()", lambda number: f"{half[: 3 + number % (len(half) - 3)]}\n"),
        ),
    }


def keystrokes(stack: Path) -> Iterator[Row]:
    client, edits = Client(stack), _edits(stack)
    for name, (path, text_for) in edits.items():
        is_broken = any(it["code"] == "syntax-error" for it in _edit(client, path, text_for(_SAMPLES)))
        if is_broken != (name == "a half-typed line"):
            raise SystemExit(f"the edit to {name} is not what it is meant to be on this stack")
        yield f"edit to {name}", _spread([_timed(partial(_edit, client, path, text_for(n))) for n in range(_SAMPLES)])
        _edit(client, path, path.read_text())
    places = [
        (path, number, match.end())
        for path in {path for path, _ in edits.values()}
        for number, line in enumerate(path.read_text().split("\n"))
        for match in re.finditer(r"\b(?:local|var|module)\.|^  (?=for_each|count)", line)
    ]
    chosen = sorted(places)[:: max(len(places) // (2 * _SAMPLES), 1)]
    hovers = [{"textDocument": {"uri": it[0].as_uri()}, "position": span_at(*it[1:])["start"]} for it in chosen]
    yield "hover", _spread([_timed(partial(client.request, "textDocument/hover", it)) for it in hovers])
    yield "code actions, on lines with no finding", _spread([_actions(client, *place) for place in chosen])
    yield from _with_a_finding(client, *edits["an unrelated attribute"])
    yield from _completions(client, edits["an unrelated attribute"][0])
    yield from _renames(client, edits["an unrelated attribute"][0])
    client.close()


def _actions(client: Client, path: Path, line: int, character: int) -> float:
    asked = {"textDocument": {"uri": path.as_uri()}, "range": span_at(line, character), "context": {"diagnostics": []}}
    return _timed(partial(client.request, "textDocument/codeAction", asked))


def _with_a_finding(client: Client, path: Path, text_for: Callable[[int], str]) -> Iterator[Row]:
    """A site of the caller's own, keyed by an id from the EKS module."""
    site = '\nresource "terraform_data" "probe" {\n  for_each = toset([module.eks.node_security_group_id])\n}\n'
    hovers, actions = [], []
    for number in range(_SAMPLES // 2):
        text = text_for(number) + site
        if not _edit(client, path, text):
            raise SystemExit("the added site does not fail")
        line = text.count("\n") - 2
        asked = {"textDocument": {"uri": path.as_uri()}, "position": span_at(line, 15)["start"]}
        # Each is timed as the first request after an edit, so neither gains from the other.
        if number % 2:
            hovers.append(_timed(partial(client.request, "textDocument/hover", asked)))
        else:
            actions.append(_actions(client, path, line, 15))
    yield "hover on a finding", _spread(hovers)
    yield "code actions on a finding", _spread(actions)


def _completions(client: Client, path: Path) -> Iterator[Row]:
    """Each is asked for along with the keystroke that types the dot, so its time includes that edit's diagnostics."""
    text = path.read_text()
    references = [f"module.{name}" for name in re.findall(r'^module "(\w+)"', text, re.MULTILINE)] + ["local.tags"]
    seconds, offered = [], 0

    def complete(reference: str) -> None:
        nonlocal offered
        client.type(path, f"{text}locals {{\n  probe = {reference}.\n}}\n")
        position = span_at(text.count("\n") + 1, len(f"  probe = {reference}."))["start"]
        asked = {"textDocument": {"uri": path.as_uri()}, "position": position}
        offered += len(client.request("textDocument/completion", asked)["items"])

    for number in range(_SAMPLES):
        reference = references[number % len(references)]
        _edit(client, path, f"{text}locals {{\n  probe = {reference}\n}}\n")
        seconds.append(_timed(partial(complete, reference)))
    if not offered:
        raise SystemExit("completion offers nothing on this stack")
    yield "completion of a call's outputs or a map's keys, with the keystroke", _spread(seconds)


def _renames(client: Client, path: Path) -> Iterator[Row]:
    """Each call, and each local that the file reads, once."""
    _edit(client, path, text := path.read_text())
    seconds = {}
    for match in re.finditer(r'^module "(\w+)"|\blocal\.(\w+)', text, re.MULTILINE):
        line, start = text.count("\n", 0, match.start()), match.start(match.lastindex or 0)
        position = span_at(line, start - text.rfind("\n", 0, start) - 1)["start"]
        asked = {"textDocument": {"uri": path.as_uri()}, "position": position, "newName": "renamed"}
        if match[0] not in seconds:
            seconds[match[0]] = _timed(partial(client.request, "textDocument/rename", asked))
    slowest = max(seconds, key=seconds.__getitem__)
    median = 1000 * statistics.median(seconds.values())
    yield (
        f"rename of {len(seconds)} names",
        f"p50 {median:.0f} ms, at most {1000 * seconds[slowest]:.0f} ms ({slowest})",
    )


def endurance(stack: Path, total: int) -> Iterator[Row]:
    client, edits = Client(stack), list(_edits(stack).values())
    sizes = []
    for number in range(total):
        path, text_for = edits[number // 25 % len(edits)]
        _edit(client, path, text_for(number))
        if (number + 1) % (total // 5) == 0:
            sizes.append(f"{client.megabytes():.0f}")
    yield f"memory after each {total // 5:,} of {total:,} edits", ", ".join(sizes) + " MB"
    started = time.perf_counter()
    for number in range(200):
        client.type(path, text_for(total + number))
    client.diagnostics(path)
    yield "200 edits sent at once, to the last one's diagnostics", f"{1000 * (time.perf_counter() - started):.0f} ms"
    client.close()


def typing_in(folder: Path, path: Path, pattern: str, template: str) -> str:
    """How long edits take that each put the template, with another number, in place of the pattern's group."""
    client, text_for = Client(folder), _changing(path.read_text(), pattern, template.format)
    _edit(client, path, path.read_text())
    client.settle()
    seconds = [_timed(partial(_edit, client, path, text_for(number))) for number in range(_SAMPLES)]
    client.close()
    return _spread(seconds)


def in_monorepo(folder: Path) -> Iterator[Row]:
    caller, module = folder / "stacks/s250/main.tf", folder / "modules/popular/main.tf"
    client = Client(folder)
    _edit(client, caller, caller.read_text())
    yield "server start to the open file's diagnostics", f"{time.perf_counter() - client.started:.2f} s"
    client.settle()
    yield "server start to all roots analysed", f"{time.perf_counter() - client.started:.1f} s"
    _edit(client, module, module.read_text())
    shown, followed = [], []
    for number in range(10):
        time.sleep(_PAUSE)
        started = time.perf_counter()
        # Every other edit breaks a count in each caller, so the caller's own diagnostics must change.
        client.type(module, module.read_text().replace("value = 1", f"value = {number if number % 2 else -1 - number}"))
        client.diagnostics(caller)
        shown.append(time.perf_counter() - started)
        client.wait_for(lambda message: message.get("method") == "tfkeys/status" and not message["params"]["busy"])
        followed.append(time.perf_counter() - started)
    yield "edit to a module with 100 callers, to the open caller's diagnostics", f"at most {1000 * max(shown):.0f} ms"
    yield "the same, to all 100 callers", f"{statistics.median(followed):.1f} s"
    yield "the server's peak memory", f"{client.megabytes('VmHWM'):.0f} MB"
    client.close()
