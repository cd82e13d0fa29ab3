"""Files to modules: definitions, overrides, versions, manifests, state and settings."""
