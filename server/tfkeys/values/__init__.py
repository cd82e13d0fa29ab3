"""Types, and values that are known, opaque or unknown, with their marks and provenance."""
