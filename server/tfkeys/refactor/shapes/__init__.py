"""Rewrites that give the same values in another way, so that an unknown no longer hides how many there are.

No address changes. Each file holds one rewrite, and opens with its before and after.
"""
