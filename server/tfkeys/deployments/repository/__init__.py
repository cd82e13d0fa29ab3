"""What a repository holds: its modules, the calls between them, its Terragrunt units, and the other tools that it uses.

Start with `model.py`.
"""
