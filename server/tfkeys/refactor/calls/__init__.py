"""What a caller can do about a module that they cannot edit."""
