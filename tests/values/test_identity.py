"""A cached result is kept only for a value that tells the same story."""

from tfkeys.values.identity import interchangeable
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import STRING
from tfkeys.values.value import unknown


def id_of_instance(key):
    cause = Cause(CauseKind.COMPUTED, "aws_subnet.this.id is known only after apply", name="aws_subnet.this.id")
    cause.key = key
    return unknown(STRING, cause)


def test_the_unknown_id_of_one_instance_does_not_stand_in_for_that_of_another():
    assert interchangeable(id_of_instance("east"), id_of_instance("east"))
    assert not interchangeable(id_of_instance("east"), id_of_instance("west"))
