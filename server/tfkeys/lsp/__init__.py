"""The language server: a thin shell around the workspace, and the only package that knows the protocol."""
