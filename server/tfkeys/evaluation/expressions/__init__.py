"""Evaluates HCL expressions as Terraform does, including those whose operands are unknown or sensitive.

Start with `evaluator.py`, which passes each kind of node to its function in one of the other files.
"""
