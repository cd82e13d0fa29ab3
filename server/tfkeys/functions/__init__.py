"""Terraform's built-in functions, such as `merge` and `cidrsubnet`, with one file for each family.

Start with `dispatch.call`, which finds a function by name. `signature.py` shows how one is declared, and `wrapper.py`
handles type conversion, nulls, sensitive values and unknowns for them all. A Python function that is named after a
Terraform function implements it, and has no docstring of its own.
"""
