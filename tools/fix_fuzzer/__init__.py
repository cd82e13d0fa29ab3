"""Deploys random stacks with a real engine, fixes them, and looks for harm."""
