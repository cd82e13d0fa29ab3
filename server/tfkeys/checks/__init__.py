"""Turns the errors of a plan into findings: the messages, places and traces that the CLI and the editor show.

Start with `model.py`, which defines a finding, and `reports.py`, which collects those of one root module. `findings.py`
makes one from an error, and `gaps.py` records what could not be analysed.
"""
