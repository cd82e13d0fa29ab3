"""How a state file spells an attribute's value."""

import json

import pytest

from tfkeys.config.state import parse_state


@pytest.mark.parametrize(
    ("stored", "read"),
    [
        ({"type": "string", "value": "x"}, "x"),
        ({"type": ["list", "string"], "value": ["x"]}, ["x"]),
        ({"type": "A", "value": "10.0.0.1"}, {"type": "A", "value": "10.0.0.1"}),
        ({"type": None, "value": "x"}, {"type": None, "value": "x"}),
    ],
)
def test_a_map_with_a_type_and_a_value_is_unwrapped_only_if_that_is_a_type(stored, read):
    resource = {"mode": "managed", "type": "a_b", "name": "c", "instances": [{"attributes": {"it": stored}}]}
    (attributes,) = parse_state(json.dumps({"version": 4, "resources": [resource]})).values()
    assert attributes["it"] == read
