"""Fixes for a module's author: a new input beside a fragile one, which leaves every caller as it is."""
