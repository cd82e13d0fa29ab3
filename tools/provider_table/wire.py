"""The little of Protocol Buffers that the calls to a provider need."""

from collections.abc import Iterator


def encode(fields: dict[int, bytes]) -> bytes:
    """A message of strings, bytes and nested messages, by field number."""
    return b"".join(_varint(number << 3 | 2) + _varint(len(data)) + data for number, data in fields.items())


def decode(message: bytes) -> Iterator[tuple[int, bytes]]:
    """Each field's number and content. A whole number comes as its decimal digits."""
    at = 0
    while at < len(message):
        tag, at = _read_varint(message, at)
        amount, at = _read_varint(message, at)
        if tag & 7 == 0:
            yield tag >> 3, b"%d" % amount
        elif tag & 7 == 2:
            yield tag >> 3, message[at : at + amount]
            at += amount
        else:
            raise ValueError(f"unexpected wire type {tag & 7}")


def _varint(amount: int) -> bytes:
    return bytes([amount]) if amount < 128 else bytes([amount & 127 | 128]) + _varint(amount >> 7)


def _read_varint(message: bytes, at: int) -> tuple[int, int]:
    amount = shift = 0
    while True:
        amount |= (message[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if message[at - 1] < 128:
            return amount, at
