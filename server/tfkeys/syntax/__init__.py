"""Text to outlines and expression trees, with ranges."""
