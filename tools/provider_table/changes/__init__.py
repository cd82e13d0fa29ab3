"""Measuring what a provider plans when a resource that exists is edited.

Start at `measuring.py`. It learns values that the provider accepts (`realistic.py`), finds configurations that plan
(`planning.py`), and edits them to see what replaces the resource (`effects.py`), which spellings count as one value
(`spellings.py`) and what an update leaves unknown (`unknowns.py`). `settling.py` then fills the gaps.
"""
