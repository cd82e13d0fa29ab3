"""How the modules of one root fit together: their providers, their versions, their imports and the root's backend.

Each file gives the violations of one module at one place in the tree of calls. `providers.py` is the largest.
"""
