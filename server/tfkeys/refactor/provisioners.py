"""Terraform runs a destroy provisioner from the state alone, so it rejects most references in one."""

from tfkeys.syntax.outline import Block


def destroy_provisioners(resource: Block) -> list[Block]:
    provisioners = resource.nested("provisioner")
    return [it for it in provisioners if "when" in it.attributes and "destroy" in it.attributes["when"].text]


def evaluated_at_destroy(resource: Block) -> list[Block]:
    """Its destroy provisioners and, if it has any, the `connection` that they use."""
    provisioners = destroy_provisioners(resource)
    return [*provisioners, *resource.nested("connection")] if provisioners else []
