"""Edits that cure an error, and the verification that every edit goes through.

An edit takes three steps. A rewrite proposes it and lists what it relies on (`model.py`). `semantics/` shows each of
those claims from the code. Then `verify/` compares the plans before and after, as a net under the second step.

Start with `catalogue.py`, which lists the rewrites. Each folder holds one family of them, and each rewrite's file opens
with a before and an after. `engine.py` runs them for one finding, and `fix_all.py` for all.
"""
