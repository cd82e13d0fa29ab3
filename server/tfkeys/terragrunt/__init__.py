"""Terragrunt units: which module each one runs, and with which inputs. Nothing is ever run."""
