"""The user's files: their text, the names in their folders, git, and the one transaction that writes them.

Start with `view.py`. Everything that tfkeys works out is a memoised function of a `Files` view, so nothing has to be
invalidated by hand when a file changes.
"""
