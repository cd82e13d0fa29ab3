"""Prints results in each `--format`.

Start with `text.py`. For `check`, the module named after the format has a `render` function. `changes.py` prints the
results of `diff`, and `inputs.py` those of `inputs`.
"""
