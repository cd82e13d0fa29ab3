"""Finds which inputs of a reusable module must be known at plan time, for `tfkeys inputs` and the editor's hints.

Start with `fragility.py`. It plans the module with each part of each input set to an unknown value (a "probe"), and
sees which `for_each` or `count` fails. `uses.py` narrows down what to try, `search.py` finds values of the other inputs
that bring the failure about (a "witness"), and `needs.py` puts the result into words.
"""
