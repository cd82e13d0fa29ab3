"""Measures providers, and writes the table that `tfkeys.providers` ships."""
