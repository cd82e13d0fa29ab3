"""Filling the user's cache with modules and provider schemas, through their own `terraform` or `tofu`."""
