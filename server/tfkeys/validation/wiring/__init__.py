"""Checks that the modules of one root fit together: their providers, versions and imports, and the root's backend.

Each file finds one kind of mistake in one module, at one place in the tree of calls. Start with `providers.py`.
"""
