"""A running provider, asked for plans over Terraform's plugin protocol.

Going round Terraform skips validation, so arguments that conflict can share a probe, and it
makes a plan cost milliseconds.
"""

import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import grpc  # type: ignore[import-not-found, import-untyped, unused-ignore]
import msgpack  # type: ignore[import-not-found, import-untyped, unused-ignore]

from tools.provider_table import wire
from tools.provider_table.samples import Complaint, Pending, Refused, Stalled

_HANDSHAKE = {
    # Public, and the same for every provider: it only tells a plugin that it was not run by hand.
    "TF_PLUGIN_MAGIC_COOKIE": "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    "PLUGIN_PROTOCOL_VERSIONS": "5,6",
}
# The methods that protocol 6 renamed.
_IN_PROTOCOL_6 = {
    "GetSchema": "GetProviderSchema",
    "Configure": "ConfigureProvider",
    "ValidateResourceTypeConfig": "ValidateResourceConfig",
}
_REFINED_UNKNOWN, _NULLNESS = 12, 1
_LEGACY_TYPE_SYSTEM = 5  # a field of the reply to a plan
_SET_UP_SECONDS, _PLAN_SECONDS = 300, 10


class Plugin:
    def __init__(self, program: Path, settings: dict[str, Any], environment: Mapping[str, str]) -> None:
        self._program, self._settings, self._environment = program, settings, environment
        self._start()

    def close(self) -> None:
        self._channel.close()
        self._process.kill()
        self._process.communicate()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [self._program],
            cwd=self._environment["HOME"],
            env={**self._environment, **_HANDSHAKE},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self._process.stdout
        _, self._protocol, _, address, *_ = self._process.stdout.readline().decode().split("|")
        options = [("grpc.max_receive_message_length", -1), ("grpc.default_authority", "localhost")]
        self._channel = grpc.insecure_channel(f"unix:{address}", options)
        try:
            # Providers that join several servers route by what this call finds.
            self._call("GetSchema", {}, _SET_UP_SECONDS)
            _check(self._call("Configure", {1: b"1.15.0", 2: _pack(self._settings)}, _SET_UP_SECONDS), 1)
        except BaseException:
            self.close()
            raise

    def ask(self, method: str, request: dict[int, bytes]) -> list[tuple[int, bytes]]:
        """Call a method of the provider, and return the fields of its reply. Raises Stalled."""
        try:
            return self._call(method, request, _PLAN_SECONDS)
        except grpc.RpcError as error:
            # It has panicked, or is retrying a request that can never succeed.
            if error.code() != grpc.StatusCode.DEADLINE_EXCEEDED:
                self.close()
                self._start()
            raise Stalled(error.code().name) from None

    def _call(self, method: str, request: dict[int, bytes], seconds: int) -> list[tuple[int, bytes]]:
        method = _IN_PROTOCOL_6.get(method, method) if self._protocol == "6" else method
        call = self._channel.unary_unary(f"/tfplugin{self._protocol}.Provider/{method}")
        return list(wire.decode(call(wire.encode(request), timeout=seconds)))


class PluginResource:
    """One resource type of a running provider. Each method raises Refused or Stalled."""

    def __init__(self, plugin: Plugin, type_name: str) -> None:
        self._plugin, self._type_name = plugin, type_name.encode()
        # Whether the type is built on the older plugin SDK. Each plan tells.
        self.is_older_sdk = False

    def plan_new(self, given: dict[str, Any]) -> dict[str, Any]:
        """Return the planned value of a new resource."""
        return self.plan(None, given, given)[0]

    def plan(
        self, state: dict[str, Any] | None, proposed: dict[str, Any], given: dict[str, Any]
    ) -> tuple[dict[str, Any], list[tuple[str, ...]]]:
        """Return the planned value, and the attributes that force a replacement."""
        request = {1: self._type_name, 2: _pack(state), 3: _pack(proposed), 4: _pack(given)}
        reply = self._plugin.ask("PlanResourceChange", request)
        _check(reply, 4)
        packed = dict(wire.decode(dict(reply).get(1, b""))).get(1)
        planned = packed and msgpack.unpackb(packed, ext_hook=_pending)
        if not isinstance(planned, dict):
            raise Refused("no planned value")
        self.is_older_sdk = (_LEGACY_TYPE_SYSTEM, b"1") in reply
        return planned, [_attribute_names(path) for number, path in reply if number == 2]

    def complaints(self, given: dict[str, Any]) -> list[Complaint]:
        """Return what validation finds wrong with a configuration."""
        return _errors(self._plugin.ask("ValidateResourceTypeConfig", {1: self._type_name, 2: _pack(given)}), 1)


def _attribute_names(path: bytes) -> tuple[str, ...]:
    """The steps of a path, without its indexes and keys."""
    steps = [dict(wire.decode(step)) for _, step in wire.decode(path)]
    return tuple(step[1].decode() for step in steps if 1 in step)


def _check(reply: list[tuple[int, bytes]], diagnostics_field: int) -> None:
    if errors := _errors(reply, diagnostics_field):
        raise Refused(errors[0].message, errors[0].path)


def _errors(reply: list[tuple[int, bytes]], diagnostics_field: int) -> list[Complaint]:
    diagnostics = [dict(wire.decode(content)) for number, content in reply if number == diagnostics_field]
    return [
        Complaint(_attribute_names(found.get(4, b"")), (found.get(2, b"") + b": " + found.get(3, b"")).decode())
        for found in diagnostics
        if found.get(1) == b"1"
    ]


def _pack(value: Any) -> bytes:
    return wire.encode({1: msgpack.packb(value, default=lambda _: msgpack.ExtType(0, b"\0"))})


def _pending(code: int, data: bytes) -> Pending:
    if code == _REFINED_UNKNOWN and msgpack.unpackb(data, strict_map_key=False).get(_NULLNESS) is False:
        return Pending.NOT_NULL
    return Pending.ANYTHING
