"""Reads Terragrunt units: which module each one runs, with which inputs, and which files it adds. Nothing is ever run.

Start with `units.py`, which reads one unit. `configs.py` gives the names in one file their meaning, and `stacks.py`
works out the units that a stack would create.
"""
