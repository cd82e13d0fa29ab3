"""Says what each attribute of a resource is at plan time, known or unknown, without running its provider.

Start with `catalog.py`, the one way in. It looks the resource type up in a table measured from real providers
(`table.py`, `schema.py`), and `resource.py` applies those facts to the configuration. `changes/` says what an edit does
to a resource that already exists.
"""
