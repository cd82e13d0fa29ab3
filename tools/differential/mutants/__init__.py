"""Breaks valid configurations in one place, and compares tfkeys with `terraform validate`. See docs/contributing/differential.md.

`mutations.py` makes the mutants, `trials.py` has the engine and tfkeys judge them, and `verdicts.py` compares the two.
"""
