"""A proposal becomes a fix only if it is shown to do no harm. `verification` runs the checks that the rest make."""


class Refusal(Exception):
    """The proposal could do harm. The message says why; it names addresses, and never a value."""


class StateNeeded(Refusal):
    """It changes addresses in a deployment that may exist, and whose state tfkeys does not have."""
