import json

import pytest

from syntax.fuzzing import examine, fuzz

NATIVE = """\
variable "zones" { type = list(object({ name = string })) }

locals {
  names = [for zone in var.zones : lower(zone.name) if zone.name != ""] # why
  text  = <<-EOT
    %{ for name in local.names ~}
    ${name}: "$${HOME}"
    %{ endfor ~}
  EOT
}

resource "example_thing" "a" {
  for_each = { for name in local.names : "${name}-\\u00e9" => name... }
  /* nested */
  dynamic "rule" {
    for_each = each.value[*].ports.0
    content {
      port = rule.key > 0 ? -1 : 2.5e3
    }
  }
}
"""
BODY = {"count": "${length(var.a)}", "tags": {"k": None}, "dynamic": {"d": {"for_each": [1.5], "content": {}}}}
JSON = json.dumps({"variable": {"a": {"type": "set(any)"}}, "resource": {"t": {"a": BODY}}}, indent=1)
SAMPLES = {"a.tf": NATIVE, "crlf.tf": NATIVE.replace("\n", "\r\n"), "a.tf.json": JSON}


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files(name):
    fuzz(name, SAMPLES[name], seed=1, rounds=150)


@pytest.mark.parametrize("name", ["a.tf", "a.tf.json"])
def test_every_truncation(name):
    for length in range(len(SAMPLES[name])):
        examine(name, SAMPLES[name], SAMPLES[name][:length])
