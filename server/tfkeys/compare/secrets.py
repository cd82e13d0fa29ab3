"""Recognises generated passwords, tokens and keys, so that no `moved` block shows one or gives it a new owner."""

from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.config.state import State
from tfkeys.providers.traits import generates_a_secret, is_public_part

# A shorter text is more likely a setting, such as the name of an algorithm, and could be in any key by chance.
_SHORTEST_SECRET = 8


def generator_of_secret_in(address: InstanceAddress, state: State) -> InstanceAddress | None:
    """Return the resource whose generated secret, as the state records it, appears in one of an address's keys,
    or None.
    """
    keys = [key for key in address.keys if isinstance(key, str) and len(key) >= _SHORTEST_SECRET]
    if keys:
        for instance, attributes in state.items():
            block = instance.block
            if block.kind is AddressKind.RESOURCE and generates_a_secret(block.type, block.name, attributes):
                texts = (
                    text for name, text in attributes.items() if isinstance(text, str) and not is_public_part(name)
                )
                if any(text in key for text in texts if len(text) >= _SHORTEST_SECRET for key in keys):
                    return instance.without_keys
    return None
