"""Reads what a project's files declare, without evaluating any of it.

Start with `module.py`, which merges a folder's parsed files into one module, and `addresses.py`, which names the things
in it. The other files each read one kind of input: `moved` blocks, version constraints, module sources, state files and
`.tfkeys.toml`.
"""
