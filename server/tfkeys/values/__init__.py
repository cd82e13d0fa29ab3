"""Terraform's types and values, as tfkeys models them without running Terraform.

Start with `value.py`. A value, and each part of one, is in one of three states:

- known: tfkeys has the value.
- unknown: Terraform will not have it until apply. This is what makes a `for_each` or a `count` fail.
- opaque: Terraform will have it at plan time, but tfkeys does not. A data source's result is an example.

"Unresolved" and "missing" mean unknown or opaque. "Marks" say that a value is sensitive or ephemeral.
`provenance.py` records why a value is in its state, and `cases.py` handles values that are one of a few alternatives.
"""
