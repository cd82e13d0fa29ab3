"""The HCL expression language."""
