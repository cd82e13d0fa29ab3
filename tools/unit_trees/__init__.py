"""Generates trees of Terragrunt files, and holds what tfkeys makes of each against what real Terragrunt does.

Start with `__main__.py`. `trees.py` writes a tree, `real.py` runs Terragrunt on it, and `comparing.py` compares.
"""
