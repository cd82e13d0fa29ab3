resource "terraform_data" "single" {
  input = "single"

  connection {
    type = "ssh"
    host = self.output
    port = 22
  }

  provisioner "remote-exec" {
    inline = ["true"]
  }

  provisioner "file" {
    content     = "text"
    destination = "/tmp/text"
  }
}

resource "terraform_data" "keyed" {
  for_each = toset(["a", "b"])
}

module "part" {
  source = "./part"
  count  = 1
}

moved {
  from = terraform_data.old
  to   = terraform_data.keyed["a"]
}

moved {
  from = module.former
  to   = module.part[0]
}

removed {
  from = terraform_data.gone

  lifecycle {
    destroy = false
  }
}

import {
  to = terraform_data.single
  id = "single"
}

import {
  for_each = toset(["b"])
  to       = terraform_data.keyed[each.key]
  id       = each.value
}

output "inner" {
  value      = module.part[*].id
  depends_on = [module.part]
}
