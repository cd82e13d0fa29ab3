"""What the `local_file` and `archive_file` data sources give on top of what is deployed.

A change may be to the files that they read, and to no Terraform code at all.
"""

from contextlib import suppress

from tfkeys.evaluation.file_digests import digest_of_files, digest_of_folder
from tfkeys.functions.arguments import to_base64
from tfkeys.functions.context import FileAccess, OutOfReach
from tfkeys.providers.request import Request
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.values.errors import EvalError, LimitError
from tfkeys.values.terms import Term, term
from tfkeys.values.value import NULL, Value, string

_READERS = ("local_file", "local_sensitive_file")
_ARCHIVE = "archive_file"
_ARCHIVE_HASHES = ("id", "output_md5", "output_sha", "output_sha256", "output_sha512")
_ARCHIVE_HASHES_IN_BASE64 = ("output_base64sha256", "output_base64sha512")
_HASHES = {"id": "sha1", **{f"content_{algorithm}": algorithm for algorithm in ("md5", "sha1", "sha256", "sha512")}}
_BASE64_HASHES = {f"content_base64{algorithm}": algorithm for algorithm in ("sha256", "sha512")}


def is_file_reader(definition: Attribute | Block) -> bool:
    """Return whether a definition is a data source that reads a local file, such as `local_file`."""
    return isinstance(definition, Block) and definition.type == "data" and definition.labels[0] in (*_READERS, _ARCHIVE)


def digest_of_packed_files(files: FileAccess, request: Request) -> str | None:
    """Return a hash of the files that an `archive_file` packs, or None if it is no archive or they are not at hand."""
    if request.type_name != _ARCHIVE:
        return None
    file, folder = ((request.body.argument(name) or NULL).data for name in ("source_file", "source_dir"))
    if isinstance(folder, str):
        return digest_of_folder(files, folder)
    return digest_of_files(files, {"": file}) if isinstance(file, str) else None


def with_packed_files(identity: Term, files: FileAccess, request: Request, name: str) -> Term:
    """Return the symbol of a data source's attribute. For the hash of an archive, it also covers the packed files."""
    is_hash = name in (*_ARCHIVE_HASHES, *_ARCHIVE_HASHES_IN_BASE64)
    if not is_hash or (digest := digest_of_packed_files(files, request)) is None:
        return identity
    # Other files surely give another hash, unless `excludes` may leave out the ones that differ.
    packs_all = "excludes" not in request.body.argument_names()
    return term(identity, digest)._replace(encoded=(name, Term(digest, (digest,))) if packs_all else None)


def file_read_by(files: FileAccess, request: Request) -> bytes | None:
    """Return the bytes that a `local_file` data source reads, or None for another data source or an unavailable
    file.
    """
    path = request.body.argument("filename") if request.type_name in _READERS else None
    if path is not None and isinstance(path.data, str):
        with suppress(OutOfReach, EvalError):
            return files.read(path.data)
    return None


def attribute_of_file(files: FileAccess, request: Request, name: str) -> Value | None:
    """Return an attribute of a `local_file` data source, such as `content`, worked out from the file itself, or
    None.
    """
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
