"""What each attribute of a resource is at plan time."""
