"""Plans the `email` and `member` of a `google_service_account`."""

from tfkeys.providers.resource import Resource
from tfkeys.values.value import Value, string

_KNOWN_FROM = (6, 13, 0)


def address(resource: Resource, name: str) -> Value | None:
    """Plan a service account's `email` or `member`, which provider 6.13 and later build from the account id and
    the project.
    """
    version = resource.request.provider.version
    if version and version < _KNOWN_FROM:
        return resource.unknown(name)
    account, project = resource.given("account_id").data, resource.attribute("project").data
    # A project under a domain, `example.com:name`, is spelled another way.
    if not isinstance(account, str) or not isinstance(project, str) or ":" in project:
        return None
    email = f"{account}@{project}.iam.gserviceaccount.com"
    return string(email if name == "email" else f"serviceAccount:{email}")
