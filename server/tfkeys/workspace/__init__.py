"""Files, unsaved buffers, roots and invalidation. All file access is here."""
