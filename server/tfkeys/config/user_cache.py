"""Where `tfkeys get` keeps what it fetches."""

import os

CACHE_VARIABLE = "TFKEYS_CACHE_DIR"


def cache_folder(*names: str) -> str:
    """A real path, which may not exist yet."""
    import platformdirs

    return os.path.join(
        os.path.realpath(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("tfkeys")), *names
    )
