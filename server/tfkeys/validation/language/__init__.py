"""The structure of the Terraform language, and the checks of one module's text against it.

Start with `table.py`, which declares every block and argument. `blocks.py` holds a block against that table.
"""
