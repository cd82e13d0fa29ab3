"""The module author's report: which inputs must be known at plan time."""
