"""Decoded texts are kept for reuse, within a limit on memory."""

from tfkeys.engines import parse_engine
from tfkeys.functions import decoding
from tfkeys.values.plain import from_plain

ENGINE = parse_engine("terraform-1.15")


def decoder_of_sizes():
    """A decoder whose text is the number of elements to give, and the list of the texts that it really decodes."""
    decoded = []
    return decoding.RememberingDecoder(lambda text, _: decoded.append(text) or from_plain([0] * int(text))), decoded


def test_many_small_texts_are_all_kept():
    decode, decoded = decoder_of_sizes()
    texts = [str(size) for size in range(100)]
    assert [decode(text, ENGINE) for text in texts] == [decode(text, ENGINE) for text in texts]
    assert decoded == texts


def test_of_texts_too_large_to_keep_together_only_the_latest_few_are_kept(monkeypatch):
    monkeypatch.setattr(decoding, "_MAX_PARTS_KEPT", 100)
    decode, decoded = decoder_of_sizes()
    for text in ["201", "202", "203", "204", "205", "202", "201"]:
        decode(text, ENGINE)
    assert decoded == ["201", "202", "203", "204", "205", "201"]
