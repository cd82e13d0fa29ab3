"""Holds the AWS identifier formats against a real apply, on moto."""
