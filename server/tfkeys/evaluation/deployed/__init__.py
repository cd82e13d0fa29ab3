"""A plan on top of what is deployed: what it does to each instance, and what waits. Start with `changes.py`."""
