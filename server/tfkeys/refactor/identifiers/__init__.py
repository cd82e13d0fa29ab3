"""Rewrites that get an unknown attribute in another way, from what its resource is configured with.

They change the caller's code, so they also help where the error is in a module that cannot be edited. Start with
`built_identifier.py`. The formats are in `providers/identifiers/`.
"""
