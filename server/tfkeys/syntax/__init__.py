"""Parses Terraform files, in HCL or JSON, and keeps the position of everything in them.

Start with `files.parse_file`, which gives a file's outline: its blocks and attributes (`outline.py`). An attribute's
expression is parsed on first use, by `expressions.py`, into the tree of `nodes.py`. Nothing is evaluated here.
"""
