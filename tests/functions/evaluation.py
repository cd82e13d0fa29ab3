"""Evaluates an expression on its own, with named inputs."""

from tfkeys.engines import parse_engine
from tfkeys.evaluation.expressions.evaluator import Evaluator
from tfkeys.files.function_files import NoFiles
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Anchor
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY, BOOL, NUMBER, STRING, list_of, map_of
from tfkeys.values.value import NOT_NULL, opaque, unknown

COMPUTED = Cause(CauseKind.COMPUTED, "computed")
UNSET = Cause(CauseKind.UNSET_VARIABLE, "unset")
INPUTS = {
    "id": unknown(STRING, COMPUTED, NOT_NULL),
    "some_text": opaque(STRING, UNSET),
    "some_number": opaque(NUMBER, UNSET),
    "some_flag": opaque(BOOL, UNSET),
    "some_list": opaque(list_of(STRING), UNSET),
    "some_map": opaque(map_of(STRING), UNSET),
    "something": opaque(ANY, UNSET),
}


class _Names:
    files = NoFiles()

    def __init__(self, engine):
        self.engine = parse_engine(engine)

    def resolve(self, root, steps):
        return INPUTS["something"], 0


def evaluate(text, inputs=INPUTS, engine="terraform-1.15"):
    """Raises EvalError and LimitError."""
    attribute = Attribute("value", Anchor("", 0), 0, 0, text)
    return Evaluator(_Names(engine), attribute, inputs).evaluate(attribute.tree)
