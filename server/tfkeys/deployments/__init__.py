"""Which root modules there are, the ways in which each is deployed, and what each of those has in its state.

Start with `snapshot.py`, which ties the rest together, and `listing.py`, which has the one list of deployments.
"""
