"""Rewrites for code that tests an unknown value: whether it is set, or whether it is another instance's id.

Start with `known_presence.py`. It asks `semantics.presence` for a known condition with the same answer, and uses
`flags.py` to carry that answer through locals, inputs and outputs.
"""
