variable "teams" {
  type = list(object({
    name    = string
    size    = optional(number, 2)
    members = set(string)
  }))
  default = [{ name = "red", members = ["a"] }]
}

locals {
  by_name = { for team in var.teams : team.name => team if length(team.members) > 0 }
}

resource "random_pet" "team" {
  for_each = local.by_name
  prefix   = lower(each.key)
  length   = each.value.size
  keepers  = { members = jsonencode(each.value.members) }
}

resource "random_integer" "port" {
  count      = length(var.teams) > 0 ? 1 : 0
  min        = 1024
  max        = max(2048, 4096)
  depends_on = [random_pet.team]
}

resource "random_shuffle" "order" {
  input        = values(random_pet.team)[*].id
  result_count = 1
}

resource "random_password" "admin" {
  length  = 16
  special = false

  lifecycle {
    ignore_changes = all
  }
}

output "summary" {
  value = "${try(random_integer.port[0].result, 0)} ${element(random_shuffle.order.result, 0)}"
}
