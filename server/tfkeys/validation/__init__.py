"""Finds what Terraform would reject in a configuration, and returns it as data for `checks` to report.

There are two kinds of mistake. A `PlanError` depends on values: start with `errors.py`, and with `sites.py` for those
of `for_each` and `count`. A `Violation` shows in the text alone: start with `violations.py`.
"""
