"""Works out what a code change does to deployed instances, and which `moved` blocks would keep them.

This is the core of `tfkeys diff`. Start with `judging.py`, which puts the result (`report.py`) together. `instances.py`
finds what the plan does to each instance, `twins.py` pairs a deployed instance with the same thing at a new address
(its "twin"), and `moves.py` writes the blocks. `comparison.py` compares the code before and after a fix.
"""
