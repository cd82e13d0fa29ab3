variable "token" {
  type      = string
  default   = "token"
  ephemeral = true
}

variable "password" {
  type      = string
  default   = "password"
  sensitive = true
}

variable "limits" {
  type    = tuple([string, set(number)])
  default = ["cpu", [1, 2]]
}

locals {
  header = join(" ", ["Bearer", var.token])
}

module "part" {
  source = "./part"
  token  = local.header
  name   = var.limits[0]
}

resource "terraform_data" "login" {
  input = var.password

  provisioner "local-exec" {
    command     = "true"
    environment = { TOKEN = module.part.token }
  }

  lifecycle {
    prevent_destroy = true

    postcondition {
      condition     = self.id != ""
      error_message = "There is no id."
    }
  }
}

output "password" {
  value     = var.password
  sensitive = true
}
