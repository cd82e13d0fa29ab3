"""Evaluates `aws_region` and `aws_partition`, the data sources that follow from the `provider` block alone.

Modules make keys from these, as in `toset(["arn:${data.aws_partition.current.partition}:iam::aws:policy/X"])`. Without
the value, tfkeys could neither list those instances nor write a `moved` block for them.
"""

import re

from tfkeys.providers.request import Request
from tfkeys.values.value import Value, string

# For the regions whose names match: the partition, and its DNS suffix. The isolated partitions are left out.
_PARTITIONS = {
    r"(us|eu|ap|sa|ca|me|af|il|mx)-[a-z]+-\d+": ("aws", "amazonaws.com"),
    r"us-gov-[a-z]+-\d+": ("aws-us-gov", "amazonaws.com"),
    r"cn-[a-z]+-\d+": ("aws-cn", "amazonaws.com.cn"),
}


def attribute_from_region(request: Request, name: str) -> Value | None:
    """Return an attribute of the `aws_region` or `aws_partition` data source, worked out from the provider's `region`.

    Return None for any other data source, and if the region is not written.
    """
    if request.type_name not in ("aws_partition", "aws_region") or request.body.argument_names():
        return None
    provider = request.provider.configuration()
    setting = provider.argument("region") if provider else None
    region = setting.data if setting and isinstance(setting.data, str) else ""
    for pattern, (partition, dns_suffix) in _PARTITIONS.items():
        if re.fullmatch(pattern, region):
            known = {
                "aws_partition": {"id": partition, "partition": partition, "dns_suffix": dns_suffix},
                "aws_region": dict.fromkeys(("id", "name", "region"), region),
            }[request.type_name]
            return string(known[name]) if name in known else None
    return None
