"""Mistakes in the options that choose environments and workspaces."""

from tfkeys.config.patterns import placeholder_fault


def workspace_fault(pattern: str) -> str | None:
    return placeholder_fault(pattern) if pattern else "the name is empty"
