"""Breaks valid configurations in one place, and compares tfkeys with `terraform validate`.

`mutations.py` makes the mutants, `trials.py` has the engine and tfkeys judge them, and `verdicts.py` compares the two.
"""
