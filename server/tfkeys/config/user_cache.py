"""Locates the cache folder, where `tfkeys get` keeps the modules and provider schemas that it downloads."""

import os

CACHE_VARIABLE = "TFKEYS_CACHE_DIR"


def cache_folder(*names: str) -> str:
    """Return the path of tfkeys' cache folder, or of the subfolder `names` in it. The folder may not exist yet."""
    import platformdirs

    return os.path.join(
        os.path.realpath(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("tfkeys")), *names
    )


def is_cached_module(real: str) -> bool:
    """Return whether a path is inside a module that `tfkeys get` has fetched, and not in the records beside those."""
    root, found, inside = real.partition(os.path.join(os.sep, ".terraform", "modules", ""))
    return bool(found) and inside != "modules.json" and os.path.dirname(root) == cache_folder("modules")
