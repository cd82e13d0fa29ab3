"""What a `local_file` data source gives on top of what is deployed. A change may be to its file alone."""

from contextlib import suppress

from tfkeys.functions.arguments import to_base64
from tfkeys.functions.context import FileAccess, OutOfReach
from tfkeys.providers.request import Request
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.values.errors import EvalError, LimitError
from tfkeys.values.value import Value, string

_READERS = ("local_file", "local_sensitive_file")
_HASHES = {"id": "sha1", **{f"content_{it}": it for it in ("md5", "sha1", "sha256", "sha512")}}
_BASE64_HASHES = {f"content_base64{it}": it for it in ("sha256", "sha512")}


def is_file_reader(definition: Attribute | Block) -> bool:
    return isinstance(definition, Block) and definition.type == "data" and definition.labels[0] in _READERS


def file_read_by(files: FileAccess, request: Request) -> bytes | None:
    """None if it reads no file, or one that is not at hand."""
    path = request.body.argument("filename") if request.type_name in _READERS else None
    if path is not None and isinstance(path.data, str):
        with suppress(OutOfReach, EvalError):
            return files.read(path.data)
    return None


def attribute_of_file(files: FileAccess, request: Request, name: str) -> Value | None:
    if (data := file_read_by(files, request)) is None:
        return None
    import hashlib

    if name in _HASHES:
        return string(hashlib.new(_HASHES[name], data, usedforsecurity=False).hexdigest())
    if name in _BASE64_HASHES:
        return string(to_base64(hashlib.new(_BASE64_HASHES[name], data).digest()))
    # What is too long, or is not text, stays opaque.
    with suppress(UnicodeDecodeError, LimitError):
        if name in ("content", "content_base64"):
            return string(data.decode() if name == "content" else to_base64(data))
    return None
