"""Downloads modules and provider schemas into the user's cache for `tfkeys get`, using their own `terraform` or `tofu`.

Start with `modules.py` or `schemas.py`. Both run the program through `program.py`.
"""
