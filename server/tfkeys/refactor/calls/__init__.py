"""Fixes for an error inside a module that the user cannot edit: use another input of it, or upgrade Terraform.

Start with `other_input.py`. `required_version.py` and `upgrades.py` handle upgrades.
"""
