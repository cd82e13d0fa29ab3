"""Lists of strings that a provider leaves unknown at plan time, although the service always gives the same number."""

FIXED_LENGTHS = {
    ("aws_route53_delegation_set", "name_servers"): 4,
    ("aws_route53_zone", "name_servers"): 4,
    ("aws_ses_domain_dkim", "dkim_tokens"): 3,
}
