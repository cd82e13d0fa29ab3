"""The features that answer from real values: `tfkeys eval`, completion, and go to definition.

Start with `evaluations.py`, which says in which module instances, and with which loop variables, an attribute is
evaluated. `completion.py` and `suppliers.py` both build on it.
"""
