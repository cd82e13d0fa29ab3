"""Two realistic values for each argument, such as two ARNs or two of its choices.

Providers parse many values before they compare them, and see no change between two that they cannot parse. A schema
does not give the formats, so they are guessed from names and then corrected by what validation complains about.
"""

import re
from collections.abc import Callable
from typing import Any

from tfkeys.values.types import Type
from tools.provider_table.samples import Complaint, Path

Pair = tuple[Any, Any]

TIME = "2131-02-03T04:05:06Z"
_POLICY = '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sample:%s","Resource":"*"}]}'
_PEM = "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
FORMATS: dict[str, Pair] = {
    "arn": ("arn:aws:iam::123456789012:role/sample", "arn:aws:iam::123456789012:role/other"),
    "json": ('{"sample":"one"}', '{"sample":"two"}'),
    "policy": (_POLICY % "Get", _POLICY % "Put"),
    "json list": ('[{"name":"sample","image":"one"}]', '[{"name":"sample","image":"two"}]'),
    "digits": ("31", "32"),
    "duration": ("31s", "32s"),
    "time": (TIME, "2132-02-03T04:05:06Z"),
    "cidr": ("10.31.0.0/16", "10.32.0.0/16"),
    "ipv6 cidr": ("2001:db8:31::/64", "2001:db8:32::/64"),
    "address": ("10.31.0.4", "10.32.0.4"),
    "url": ("https://sample.example/one", "https://sample.example/two"),
    "uuid": ("00000000-0000-4000-8000-000000000031", "00000000-0000-4000-8000-000000000032"),
    "bool": ("true", "false"),
    "version": ("7.1", "7.2"),
    "account": ("123456789031", "123456789032"),
    "period": ("PT31M", "PT32M"),
    "base64": ("c2FtcGxl", "b3RoZXI="),
    "pem": (_PEM % "c2FtcGxl", _PEM % "b3RoZXI="),
    "permission": ("0731", "0732"),
    "window": ("sun:03:00-sun:04:00", "mon:03:00-mon:04:00"),
    "word": ("sample", "other"),
}
# The format that is tried first, by how an argument's name ends.
_ENDINGS = {
    "arn": ("arn", "arns"),
    "time": ("_at", "date", "_time", "rfc3339"),
    "duration": ("duration",),
    "pem": ("pem",),
    "permission": ("permission",),
    "policy": ("policy", "policy_document"),
    "json": ("json",),
    "json list": ("container_definitions",),
    "ipv6 cidr": ("ipv6_cidr_block", "ipv6_cidr_blocks", "cidr_ipv6"),
    "cidr": ("cidr", "cidrs", "cidr_block", "cidr_blocks", "cidr_range", "cidr_ipv4"),
    "version": ("engine_version",),
}
_MANIFEST = "{apiVersion: sample/v1, kind: Sample, metadata: {name: %s, namespace: sample-space}}"
_WHOLE_VALUES: dict[str, Pair] = {
    "yaml_body": (_MANIFEST % "sample", _MANIFEST % "other"),
    # Neither is the provider block's region. Taking that one out would change nothing, and so show nothing.
    "region": ("eu-west-1", "eu-west-2"),
}
_CHOICES = re.compile(r"(?:one of|Valid Values|Valid values are):? \[([^]]+)]")
_SAMPLE = re.compile(r"Value:? \[?(sample-[\w-]+)")
_MAX_ROUNDS = 40
_LOWEST = re.compile(r"(?:in the range \(|at least \(?|between )(-?\d+)")
_AZURE_ID = re.compile(r"^> (/\S+)", re.MULTILINE)


class Values:
    """The two values of each argument of one resource type. Collections hold one element."""

    def __init__(self) -> None:
        self.pairs: dict[Path, Pair] = {}
        self.choices: dict[Path, list[str]] = {}

    def first(self, path: Path, type_: Type) -> Any:
        return shaped(type_, path[-1], self.pairs.get(path), 0)

    def second(self, path: Path, type_: Type) -> Any:
        return shaped(type_, path[-1], self.pairs.get(path), 1)

    def learn(self, types: dict[Path, Type], complaints: Callable[[], list[Complaint]]) -> None:
        """Try other values for the arguments that the provider rejects, until it accepts them or none is left."""
        # By argument: the formats that are left to try. None once it has its final values.
        remaining: dict[Path, list[Pair] | None] = {}
        for _ in range(_MAX_ROUNDS):
            messages: dict[Path, str] = {}
            for complaint in complaints():
                for path in self._blamed(complaint, types):
                    messages[path] = f"{messages.get(path, '')}\n{complaint.message}"
            rejected = [path for path in messages if remaining.get(path, []) is not None]
            if not rejected:
                return
            for path in rejected:
                kind, formats = leaf_kind(types[path]), remaining.setdefault(path, list(FORMATS.values()))
                if told := self._from_message(path, kind, messages[path]):
                    self.pairs[path], remaining[path] = told, None
                elif kind == "string" and formats:
                    self.pairs[path] = formats.pop(0)
                else:
                    self.pairs.pop(path, None)
                    remaining[path] = None

    def _blamed(self, complaint: Complaint, types: dict[Path, Type]) -> list[Path]:
        """Return the arguments whose format a complaint is about. Inside a set, only its text says which."""
        if _is_about_others(complaint.message):
            return []
        if complaint.path in types:
            return [complaint.path]
        if spelled := re.search(r"Path: (\S+)", re.sub(r"\[Value\(.*?\)]|\[\d+]", "", complaint.message)):
            return [path for path in types if ".".join(path) == spelled[1]]
        sample = _SAMPLE.search(complaint.message)
        inside = [path for path in types if path[: len(complaint.path)] == complaint.path and path not in self.pairs]
        return [path for path in inside if sample and _guessed_texts(path[-1])[0] == sample[1]]

    def _from_message(self, path: Path, kind: str, message: str) -> Pair | None:
        listed = _CHOICES.search(message)
        if kind == "number":
            if listed and (numbers := re.findall(r"\d+", listed[1])):
                return int(numbers[-1]), int(numbers[0])
            lowest = _LOWEST.search(message)
            return (int(lowest[1]), int(lowest[1]) + 1) if lowest else None
        if kind == "string" and listed:
            words = re.findall(r'"([^"]*)"', listed[1]) if '"' in listed[1] else listed[1].split()
            if choices := [word for word in words if word]:
                self.choices[path] = choices
                return choices[0], choices[-1] if len(choices) > 1 else "other"
        if kind == "string" and (expected := _expected_format(message)):
            return expected
        if kind == "string" and (example := _AZURE_ID.search(message)):
            return example[1], f"{example[1]}2"
        return None


def _is_about_others(message: str) -> bool:
    """Whether validation objects to the combination of arguments, which says nothing about this one's format."""
    return bool(re.search(r"conflicts with|only one of|must be specified|Attribute Combination", message))


def corrections(message: str) -> dict[str, str]:
    """Return a better value for the sample that a refusal names, if the refusal says what it expected."""
    sample = _SAMPLE.search(message)
    if sample is None:
        return {}
    if listed := _CHOICES.search(message):
        return {sample[1]: listed[1].split()[0]}
    expected = _expected_format(message)
    return {sample[1]: expected[0]} if expected else {}


def _expected_format(message: str) -> Pair | None:
    formats = {"RFC3339": "time", "ARN": "arn", "JSON": "json", "Duration": "duration", "CIDR": "cidr"}
    found = re.match(r"\s*Invalid (RFC3339|ARN|JSON|Duration|CIDR) ", message)
    return FORMATS[formats[found[1]]] if found else None


def leaf_kind(type_: Type) -> str:
    """Return the kind of a primitive, or of the primitives that a collection holds."""
    return leaf_kind(type_.element) if type_.kind in ("list", "set", "map") else type_.kind


def guessed_value(type_: Type, name: str) -> Any:
    return shaped(type_, name, None, 0)


def shaped(type_: Type, name: str, pair: Pair | None, side: int) -> Any:
    """Return a value of the type that holds one side of the pair, or of a pair that suits the name."""
    if type_.kind in ("list", "set", "map"):
        item = shaped(type_.element, name, pair, side)
        return {"first": item} if type_.kind == "map" else [item]
    if type_.kind == "object":
        return {key: shaped(part, key, None, side) for key, part in type_.attributes.items()}
    if type_.kind in ("any", "tuple"):
        return None
    if pair is None:
        pair = {"number": (1, 2), "bool": (True, False)}.get(type_.kind) or _guessed_texts(name)
    return pair[side]


def _guessed_texts(name: str) -> Pair:
    for format_name, endings in _ENDINGS.items():
        if f"_{name}".endswith(endings):
            return FORMATS[format_name]
    words = name.replace("_", "-")
    return _WHOLE_VALUES.get(name, (f"sample-{words}", f"other-{words}"))
