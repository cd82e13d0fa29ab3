"""Finds, explains and fixes Terraform's for_each and count errors before plan.

Start with `cli/main.py` for the command line, or `lsp/server.py` for the editor. Both get their answers from
`features/`. `docs/contributing/architecture.md` says how the packages fit together, and each package's `__init__.py`
says which of its files to read first.
"""

__version__ = "0.1.0"
