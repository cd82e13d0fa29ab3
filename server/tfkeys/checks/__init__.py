"""Judged sites to findings: one model for every renderer."""
