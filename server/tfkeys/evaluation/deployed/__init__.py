"""Plans on top of what is deployed: what happens to each instance, and which data sources must wait until apply.

Start with `changes.py`. What is deployed is called the "prior" (`prior.py`): a state, or an earlier revision of the
code.
"""
