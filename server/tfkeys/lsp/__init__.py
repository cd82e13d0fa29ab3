"""The language server: a thin layer over `features`, and the only package that knows the Language Server Protocol.

Start with `server.py`, which hands each message to the one analysis thread (`worker.py`). `session.py` holds the open
documents, and `registry.py` lists the commands and the sources of quick fixes.
"""
