"""Finds the root modules in a repository, the ways in which each is deployed, and the state of each deployment.

A "deployment" is a root module with one set of inputs and one workspace, such as `live/app` with `prod.tfvars`. Start
with `snapshot.py`, which ties the rest together, and `listing.py`, which has the one list of deployments.
"""
