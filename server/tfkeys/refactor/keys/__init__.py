"""Rewrites that give a block's instances other keys, usually ones that are known at plan time.

Start with `static_keys.py`, for a set of unknown values. `unknown_keys.py` is for a map with unknown keys. Both use:

- `maps.py`, which turns a list or a set into a map with the same elements, with `loop_keys.py` and `labels.py` for the
  keys, and `definitions.py` where the list comes through a local, an input or an output;
- `followers.py`, which hands the new keys on to other blocks, and gives all other code the old ones;
- `replacement.py`, which keeps an instance being replaced when its old key would have changed.

`by_name.py` is the same for a module's author. `collections.py` and `count_to_for_each.py` stand by themselves.
"""
