"""Finds the Terraform state of each deployment, or the reason why tfkeys cannot see it. Start with `ledger.py`."""
