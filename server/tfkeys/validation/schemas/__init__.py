"""Holding resources, data sources and provider blocks against their providers' schemas.

`bodies.py` checks the names in a block, `references.py` the attributes that are read from it, and `values.py` what
each instance gives its arguments. All three start from `lookup.py`. `doubts.py` says what a finding is worth when
tfkeys has the schema of another release than the user's.
"""
