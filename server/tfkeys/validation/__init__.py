"""What Terraform rejects in a configuration, as data. Start with `errors.py`, which gathers the errors of a plan."""
