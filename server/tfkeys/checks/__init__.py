"""A plan's errors as findings: one model for every renderer."""
