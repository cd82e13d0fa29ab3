"""What a provider plans when the arguments of a deployed resource change: nothing, an update or a replacement.

Start at `comparison.py`, which walks an argument's old and new value along the schema. It takes its facts from the
provider table, from `rules/` where the answer depends on the values, from `spellings.py` for two spellings of one
value, and from `cloud_defaults.py` for what the cloud chooses by itself. `settings.py` says what a resource inherits
from its `provider` block, and `updates.py` which attributes an update leaves unknown.
"""
