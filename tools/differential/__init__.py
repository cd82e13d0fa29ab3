"""Plans random configurations with a real engine, and compares tfkeys with it.

See docs/contributing/differential.md.
"""
