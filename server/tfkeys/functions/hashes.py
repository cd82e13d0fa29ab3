"""Terraform's hash functions on strings and files, such as `sha256` and `filemd5`."""

import hashlib
import re
import uuid
from collections.abc import Callable

from tfkeys.functions.arguments import to_base64
from tfkeys.functions.context import TEXT_PER_STEP, Context, NotModelled
from tfkeys.functions.files import read
from tfkeys.functions.signature import TEXT, plain
from tfkeys.functions.traits import Trait
from tfkeys.values.errors import ErrorKind, EvalError

_NAMESPACES = {"dns": uuid.NAMESPACE_DNS, "url": uuid.NAMESPACE_URL, "oid": uuid.NAMESPACE_OID}
_NAMESPACES["x500"] = uuid.NAMESPACE_X500
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def _declare(name: str, algorithm: str, spell: Callable[[bytes], str]) -> None:
    def digest(context: Context, data: bytes) -> str:
        context.spend(len(data) // (16 * TEXT_PER_STEP))
        return spell(hashlib.new(algorithm, data, usedforsecurity=False).digest())

    plain(name, TEXT, traits=Trait.NEVER_EMPTY | Trait.KEEPS_DIFFERENCES)(
        lambda context, text: digest(context, text.encode())
    )
    of_file = plain(f"file{name}", TEXT, traits=Trait.NEVER_EMPTY | Trait.READS_FILES)
    of_file(lambda context, path: digest(context, read(context, path)))


for _algorithm in ("md5", "sha1", "sha256", "sha512"):
    _declare(_algorithm, _algorithm, bytes.hex)
for _algorithm in ("sha256", "sha512"):
    _declare(f"base64{_algorithm}", _algorithm, to_base64)


@plain("uuidv5", TEXT, TEXT)
def uuidv5(_: Context, namespace: str, name: str) -> str:
    if namespace in _NAMESPACES:
        return str(uuid.uuid5(_NAMESPACES[namespace], name))
    if not re.fullmatch(rf"(?:urn:uuid:)?{_UUID}|\{{{_UUID}\}}|[0-9a-f]{{32}}", namespace.lower()):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the namespace must be dns, url, oid, x500 or a UUID")
    return str(uuid.uuid5(uuid.UUID(namespace.lower()), name))


@plain("rsadecrypt", TEXT, TEXT)
def rsadecrypt(_: Context, _ciphertext: str, key: str) -> str:
    if "PRIVATE KEY-----" not in key:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the key is not a private key")
    raise NotModelled("tfkeys does not decrypt secrets")
