"""Computes what a plan would, lazily, and remembers what each result read."""
