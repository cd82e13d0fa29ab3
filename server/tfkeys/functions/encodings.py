"""Terraform's functions for Base64, character sets and URL escapes."""

import binascii
import re
import zlib
from urllib.parse import quote_plus, unquote_to_bytes

from tfkeys.engines import NEVER
from tfkeys.functions.arguments import to_base64, utf8
from tfkeys.functions.context import TEXT_PER_STEP, Context, NotModelled
from tfkeys.functions.signature import MARKED_TEXT, TEXT, plain, since
from tfkeys.functions.traits import Trait
from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.values.value import MAX_STRING

# IANA names whose Python codecs give the same bytes as Terraform.
_CHARSETS = re.compile(
    r"utf-8|utf-16[bl]e|us-ascii|latin1|iso-8859-(?:[1-9]|1[03-6])|windows-125[0-8]|koi8-[ru]|ibm437"
)
_MAX_EXACT_GZIP = 32


def _from_base64(text: str) -> bytes:
    text = text.replace("\r", "").replace("\n", "")
    if len(text) % 4 or not re.fullmatch(r"[A-Za-z0-9+/]*={0,2}", text):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the text is not valid base64")
    return binascii.a2b_base64(text)


@plain("base64encode", TEXT, traits=Trait.KEEPS_EMPTY | Trait.KEEPS_DIFFERENCES)
def base64encode(context: Context, text: str) -> str:
    context.spend(len(text) // TEXT_PER_STEP)
    return to_base64(text.encode())


@plain("base64decode", MARKED_TEXT, traits=Trait.READS_TEXT)
def base64decode(_: Context, text: str) -> str:
    return utf8(_from_base64(text))


@plain("textencodebase64", TEXT, TEXT, terraform=since(0, 14))
def textencodebase64(_: Context, text: str, charset: str) -> str:
    try:
        if charset.lower() == "utf-16":
            return to_base64(("\ufeff" + text).encode("utf-16be") if text else b"")
        return to_base64(text.encode(_codec(charset)))
    except UnicodeError:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the character set cannot hold the text") from None


@plain("textdecodebase64", TEXT, TEXT, terraform=since(0, 14))
def textdecodebase64(_: Context, text: str, charset: str) -> str:
    data = _from_base64(text)
    if charset.lower() == "utf-16":
        codec = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-16be"
    else:
        codec = _codec(charset)
    decoded = data.decode(codec, errors="replace")
    if "\ufffd" in decoded:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the bytes are not text in that character set")
    return decoded


def _codec(charset: str) -> str:
    if not _CHARSETS.fullmatch(charset.lower()):
        raise NotModelled("the character set is not one that tfkeys knows")
    return charset


@plain("base64gzip", TEXT)
def base64gzip(_: Context, text: str) -> str:
    data = text.encode()
    trigrams = [data[start : start + 3] for start in range(min(len(data), _MAX_EXACT_GZIP) - 2)]
    if len(data) > _MAX_EXACT_GZIP or not text.isascii() or len(set(trigrams)) < len(trigrams):
        # Compressors agree only where there is nothing to compress.
        raise NotModelled("the bytes of base64gzip() depend on Terraform's compressor")
    compressor = zlib.compressobj(wbits=-15, strategy=zlib.Z_FIXED)
    body = compressor.compress(data) + compressor.flush(zlib.Z_SYNC_FLUSH) + b"\x01\0\0\xff\xff"
    trailer = zlib.crc32(data).to_bytes(4, "little") + len(data).to_bytes(4, "little")
    return to_base64(b"\x1f\x8b\x08\0\0\0\0\0\0\xff" + body + trailer)


@plain("base64gunzip", MARKED_TEXT, terraform=NEVER, tofu=since(1, 7))
def base64gunzip(context: Context, text: str) -> str:
    decompressor = zlib.decompressobj(wbits=31)
    try:
        data = decompressor.decompress(_from_base64(text), MAX_STRING)
    except zlib.error:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the bytes are not gzip") from None
    context.spend(len(data) // TEXT_PER_STEP)
    if len(data) == MAX_STRING or decompressor.unused_data:
        raise LimitError("the gzip data is too long")
    if not decompressor.eof:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the bytes are not gzip")
    return _text_if_valid(data)


@plain("urlencode", TEXT)
def urlencode(context: Context, text: str) -> str:
    context.spend(len(text) // TEXT_PER_STEP)
    return quote_plus(text, safe="")


@plain("urldecode", TEXT, terraform=NEVER, tofu=since(1, 7))
def urldecode(_: Context, text: str) -> str:
    if re.search(r"%(?![0-9a-fA-F]{2})", text):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the text has an invalid escape")
    return _text_if_valid(unquote_to_bytes(text.replace("+", " ")))


def _text_if_valid(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise NotModelled("the string is not valid UTF-8") from None
