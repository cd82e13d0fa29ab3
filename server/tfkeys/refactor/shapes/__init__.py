"""Rewrites that give the same values in another way, so that an unknown no longer hides how many there are.

They change no address. Each file holds one rewrite, and opens with its before and after. Start with `fixed_length.py`,
which is the simplest.
"""
