"""Terraform's functions on IP addresses and prefixes, such as `cidrsubnet`."""

import ipaddress
import re
from typing import NamedTuple

from tfkeys.engines import NEVER
from tfkeys.functions.arguments import whole
from tfkeys.functions.context import Context, NotModelled
from tfkeys.functions.signature import AMOUNT, STRINGS, TEXT, plain, since
from tfkeys.functions.traits import Trait
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.numbers import Number
from tfkeys.values.types import BOOL


class _Prefix(NamedTuple):
    first: int
    length: int
    bits: int

    @property
    def size(self) -> int:
        return 1 << (self.bits - self.length)

    def spell(self, address: int) -> str:
        if self.bits == 32 or address >> 32 == 0xFFFF:
            return str(ipaddress.IPv4Address(address & 0xFFFFFFFF))
        return str(ipaddress.IPv6Address(address))

    def __str__(self) -> str:
        return f"{self.spell(self.first)}/{self.length}"


def _parse(text: str) -> _Prefix:
    match = re.fullmatch(r"([0-9a-fA-F:.]{2,60})/([0-9]{1,6})", text)
    if match:
        # Terraform reads leading zeros in IPv4 octets as decimal.
        written = match[1] if ":" in match[1] else re.sub(r"\b0+(?=\d)", "", match[1])
        try:
            network = ipaddress.ip_network((written, int(match[2])), strict=False)
            return _Prefix(int(network.network_address), network.prefixlen, network.max_prefixlen)
        except ValueError:
            pass
    raise EvalError(ErrorKind.FUNCTION_CALL, "the text is not a CIDR prefix")


def _integer(amount: Number) -> int:
    if amount.denominator != 1:
        raise EvalError(ErrorKind.FUNCTION_CALL, "a whole number is required")
    return int(amount)


def _extended(prefix: _Prefix, extra: Number) -> _Prefix:
    if not 0 <= prefix.length + whole(extra) <= prefix.bits:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the address space is too small to extend the prefix")
    return prefix._replace(length=prefix.length + whole(extra))


@plain("cidrhost", TEXT, AMOUNT, traits=Trait.NEVER_EMPTY | Trait.READS_TEXT)
def cidrhost(_: Context, text: str, host: Number) -> str:
    prefix = _parse(text)
    if not -prefix.size <= host < prefix.size:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the prefix has no host of that number")
    return prefix.spell(prefix.first + _integer(host) % prefix.size)


@plain("cidrnetmask", TEXT, traits=Trait.READS_TEXT)
def cidrnetmask(_: Context, text: str) -> str:
    prefix = _parse(text)
    if prefix.bits != 32:
        raise EvalError(ErrorKind.FUNCTION_CALL, "only IPv4 has netmasks")
    return prefix.spell(2**32 - prefix.size)


@plain("cidrsubnet", TEXT, AMOUNT, AMOUNT, traits=Trait.NEVER_EMPTY | Trait.READS_TEXT)
def cidrsubnet(_: Context, text: str, extra: Number, position: Number) -> str:
    prefix = _parse(text)
    subnet = _extended(prefix, extra)
    if extra < 0 or position < 0:
        raise NotModelled("the result of cidrsubnet() for a negative number is not defined")
    if position >= 2 ** whole(extra):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the prefix has no subnet of that number")
    return str(subnet._replace(first=prefix.first + _integer(position) * subnet.size))


@plain("cidrsubnets", TEXT, rest=AMOUNT, result=STRINGS, traits=Trait.READS_TEXT)
def cidrsubnets(_: Context, text: str, *extras: Number) -> list[str]:
    prefix = _parse(text)
    subnets = []
    free = prefix.first
    for extra in extras:
        if not 1 <= extra <= 32:
            raise EvalError(ErrorKind.FUNCTION_CALL, "a prefix must be extended by 1 to 32 bits")
        subnet = _extended(prefix, extra)
        first = free + -free % subnet.size
        free = first + subnet.size
        # Terraform steps back one subnet to begin with, which fails at address zero.
        if free > prefix.first + prefix.size or not prefix.first:
            raise EvalError(ErrorKind.FUNCTION_CALL, "the prefix has no room left")
        subnets.append(str(subnet._replace(first=first)))
    return subnets


@plain(
    "cidrcontains", TEXT, TEXT, result=BOOL, nullable=True, terraform=NEVER, tofu=since(1, 7), traits=Trait.READS_TEXT
)
def cidrcontains(_: Context, text: str, candidate: str) -> bool:
    outer = _parse(text)
    inner = _parse(candidate if "/" in candidate else f"{candidate}/{128 if ':' in candidate else 32}")
    if inner.bits != outer.bits:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the address families differ")
    return outer.first <= inner.first and inner.first + inner.size <= outer.first + outer.size
