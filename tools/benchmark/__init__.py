"""Times tfkeys beside Terraform and tflint. Run `python -m tools.benchmark --help`."""
