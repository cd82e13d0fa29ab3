"""Scripts for people who work on tfkeys. None of them is installed."""
