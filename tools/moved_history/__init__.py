"""Takes the `moved` blocks out of real commits, and counts how many `tfkeys diff --write-moved` gives back."""
