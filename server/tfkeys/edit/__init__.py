"""Changes Terraform files. A rewrite builds expressions and blocks, and never puts text together itself.

Start with `editor.py`, which gathers the changes of one edit and gives the new text of each file. It uses:

- `printer.py`, which turns an expression into text, with the parentheses and the variable names that it needs;
- `rendering.py`, which puts that text into the file;
- `wrapping.py` and `formatter.py`, which lay it out as `terraform fmt` would leave it.

`moved.py` decides which file gets a `moved` block, and `naming.py` chooses names.
"""
