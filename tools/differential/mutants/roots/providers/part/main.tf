terraform {
  required_providers {
    tls = {
      source                = "hashicorp/tls"
      configuration_aliases = [tls.signer]
    }
  }
}

variable "key" {
  type      = string
  sensitive = true
}

resource "tls_self_signed_cert" "main" {
  provider              = tls.signer
  private_key_pem       = var.key
  validity_period_hours = 24
  allowed_uses          = ["server_auth"]

  subject {
    common_name = "example.com"
  }
}
