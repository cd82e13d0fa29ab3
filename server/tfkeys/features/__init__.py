"""The operations that the command line and the language server call. They take and return only plain data.

Start with `analysis.py`, whose `Analysis` holds everything known about the open folders. Each other module is one
feature, made of functions that take an Analysis.
"""
