"""The rewrite for a `depends_on` that keeps a data source from being read during the plan. It is in `depends_on.py`."""
