"""The files that a unit's `generate` and `remote_state` blocks write into its module.

Start with `blocks.py`. `pieces.py` takes the text of a file apart by where each part is written, and `parsing.py` reads
those pieces as Terraform code, even when some of them are opaque.
"""
