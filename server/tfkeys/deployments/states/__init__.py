"""What each deployment has in its state, or why tfkeys cannot tell. Start with `ledger.py`."""
