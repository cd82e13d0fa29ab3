"""Finds, explains and fixes Terraform's for_each and count errors before plan."""

__version__ = "0.1.0"
