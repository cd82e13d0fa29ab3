"""Defines each rule that tfkeys reports: its code, its default level, its message and its advice.

Start with `rule.py`, the base class, and `keys.py`, the rules on `for_each` and `count`. Each rule has a page for
users, `docs/rules/CODE.md`.
"""

from tfkeys.rules import blocks, keys, notes, structure, values
from tfkeys.rules.rule import PlanRule, Rule
from tfkeys.values.errors import ErrorKind

# By code. SARIF numbers the rules in this order.
RULES: dict[str, Rule] = {
    rule.code: rule
    for rule in (*keys.RULES, *notes.RULES, *values.RULES, *blocks.RULES, *structure.RULES, structure.MISSING_VARIABLE)
}
# What the settings may give a level.
RULES_AND_FAMILIES = (*RULES, values.FAMILY, structure.FAMILY)

RULE_FOR: dict[ErrorKind, PlanRule] = {
    kind: rule for rule in RULES.values() if isinstance(rule, PlanRule) for kind in rule.kinds
}
