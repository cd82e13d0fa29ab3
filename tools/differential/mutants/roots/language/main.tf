terraform {
  required_version = ">= 1.5"

  backend "local" {
    path = "state.json"
  }
}

variable "services" {
  description = "The services to run."
  type = map(object({
    port  = number
    paths = optional(list(string), ["/"])
  }))
  default = {
    web = { port = 80 }
  }

  validation {
    condition     = alltrue([for service in var.services : service.port > 0])
    error_message = "A port must be positive."
  }
}

variable "replicas" {
  type     = number
  default  = 2
  nullable = false
}

locals {
  names = sort(keys(var.services))
  label = format("%s-%d", terraform.workspace, var.replicas)
}

resource "terraform_data" "service" {
  for_each = var.services
  input    = "${each.key}:${each.value.port}"

  lifecycle {
    create_before_destroy = true
    ignore_changes        = [input]
    replace_triggered_by  = [terraform_data.worker[0].id]

    precondition {
      condition     = length(each.value.paths) > 0
      error_message = "A service needs a path."
    }
  }
}

resource "terraform_data" "worker" {
  count            = var.replicas
  triggers_replace = [count.index, local.label]

  provisioner "local-exec" {
    when       = destroy
    on_failure = continue
    command    = "echo ${self.id}"
  }
}

module "part" {
  source     = "./part"
  names      = local.names
  depends_on = [terraform_data.worker]
}

check "named" {
  assert {
    condition     = module.part.first != ""
    error_message = "The first name is empty."
  }
}

output "ids" {
  description = "The id of each service."
  value       = { for name, service in terraform_data.service : name => service.id }
  sensitive   = true
}
