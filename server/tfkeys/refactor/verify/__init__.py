"""Tests an edit by comparing the plans before and after it, with many inputs, in every deployment that it reaches.

It is a net under the claims that a rewrite makes, and no proof: an input that it does not try is not covered.

Start with `verification.py`, whose `verify` every edit goes through. Each other file checks one thing, and raises
`Unsafe` with the reason that the user sees.
"""
