"""The schemas that come with the engine: its own resource types, its provisioners and their connections."""

from tfkeys.providers import schema
from tfkeys.providers.schema import COMPUTED, MEASURED, ON_CHANGE, ON_UPDATE, OPTIONAL, UNSET, BlockSchema, Field
from tfkeys.values.types import ANY, BOOL, NUMBER, STRING, Type, list_of, map_of

BUILT_IN: dict[tuple[str, str], BlockSchema] = {
    ("resource", "terraform_data"): BlockSchema(
        {
            "id": Field(COMPUTED + MEASURED, STRING, facts={UNSET: schema.UNKNOWN_NOT_NULL, ON_UPDATE: schema.KEPT}),
            "input": Field(OPTIONAL + MEASURED, ANY, facts={ON_CHANGE: schema.IN_PLACE}),
            "output": Field(COMPUTED + MEASURED, ANY, facts={ON_UPDATE: schema.UNKNOWN}),
            "triggers_replace": Field(OPTIONAL + MEASURED, ANY, facts={ON_CHANGE: schema.REPLACES}),
        }
    ),
    ("data", "terraform_remote_state"): BlockSchema(
        {
            "backend": Field("", STRING),
            "config": Field(OPTIONAL, ANY),
            "defaults": Field(OPTIONAL, ANY),
            "outputs": Field(COMPUTED, ANY),
            "workspace": Field(OPTIONAL, STRING),
        }
    ),
}


def _arguments(required: dict[str, Type], optional: dict[str, Type]) -> BlockSchema:
    fields = {name: Field("", type_) for name, type_ in required.items()}
    return BlockSchema(fields | {name: Field(OPTIONAL, type_) for name, type_ in optional.items()})


PROVISIONERS = {
    "local-exec": _arguments(
        {"command": STRING},
        {"interpreter": list_of(STRING), "working_dir": STRING, "environment": map_of(STRING), "quiet": BOOL},
    ),
    "remote-exec": _arguments({}, {"inline": list_of(STRING), "script": STRING, "scripts": list_of(STRING)}),
    "file": _arguments({"destination": STRING}, {"source": STRING, "content": STRING}),
}

_CONNECTION_STRINGS = (
    "type host user password timeout script_path private_key certificate agent_identity host_key target_platform "
    "cacert bastion_host bastion_host_key bastion_user bastion_password bastion_private_key bastion_certificate "
    "proxy_scheme proxy_host proxy_user_name proxy_user_password"
)
# `host` is required, but may be in the resource's connection or in the provisioner's.
CONNECTION = _arguments(
    {},
    dict.fromkeys(_CONNECTION_STRINGS.split(), STRING)
    | dict.fromkeys(("port", "bastion_port", "proxy_port"), NUMBER)
    | dict.fromkeys(("agent", "https", "insecure", "use_ntlm"), BOOL),
)
