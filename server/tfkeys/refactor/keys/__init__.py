"""Giving each element of a collection a key that is known at plan time and unique by construction."""
