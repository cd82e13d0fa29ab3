"""Bytes that are not UTF-8, as Terraform 1.15 takes them."""

import pytest

from tfkeys.syntax.files import parse_file


def parsed(content, name="main.tf"):
    return parse_file(name, content.decode("utf-8", "surrogateescape"))


@pytest.mark.parametrize("content", [b"# caf\xe9\n", b"/* \x92 */ a = 1", b'a = ["x", // \xe9\n  "${1 /* \xe9 */}"]'])
def test_a_comment_may_hold_them(content):
    assert parsed(content).problems == []


@pytest.mark.parametrize(
    "content",
    [b'a = "\xe9"', b'a = "${1}\xe9"', b"a = <<E\n\xe9\nE\n", b'a "\xe9" {}', b"a = [\xe9]", b"\xe9", b"a\xe9 = 1"],
)
def test_anywhere_else_the_message_names_the_cause(content):
    (problem,) = parsed(content).problems
    assert (problem.message, problem.span.start) == (
        "this is not UTF-8; save the file as UTF-8",
        content.index(b"\xe9"),
    )


def test_json_reads_them_as_the_replacement_character():
    assert parsed(b'{"a": "caf\xe9"}', "a.tfvars.json").body.attributes["a"].literal == "caf\ufffd"
