variable "token" {
  type      = string
  ephemeral = true
}

variable "name" {
  type = string
}

resource "terraform_data" "named" {
  input = var.name
}

output "token" {
  value     = trimspace(var.token)
  ephemeral = true
}
