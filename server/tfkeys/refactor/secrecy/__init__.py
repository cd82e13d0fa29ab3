"""Fixes for a `for_each` or `count` that is sensitive or ephemeral. Each discloses no more than the keys.

Each file holds one rewrite. Start with `secret_keys.py`.
"""
