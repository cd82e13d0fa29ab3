"""What a caller can do about a module that they cannot edit: use its other input, or upgrade the engine."""
