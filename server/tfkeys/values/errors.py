"""Why an expression has no value."""


class EvalError(Exception):
    """Terraform would reject the expression too, so `try` and `can` may catch it."""


class LimitError(Exception):
    """The work is past one of tfkeys' limits. It says nothing about what Terraform would do."""
