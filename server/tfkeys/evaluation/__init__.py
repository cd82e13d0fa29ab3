"""Works out what `terraform plan` would compute: the value of each variable, local, resource and module output.

Start with `scopes.py`, which has the tree of modules and their instances. Then read `references.py`, which turns a
reference into a value, and `instances.py`, which expands `count` and `for_each`. Nothing is computed until it is asked
for, and `memo.py` caches each result with what it read, so that an edit redoes only what it affects.

Two words are used throughout. A "scope" is one instance of a module. A "site" is an argument that decides how many
instances a block has: `for_each`, `count`, or OpenTofu's `enabled`.
"""
