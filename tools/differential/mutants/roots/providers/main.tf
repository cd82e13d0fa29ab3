terraform {
  required_providers {
    tls = {
      source  = "hashicorp/tls"
      version = ">= 4.0, < 5.0"
    }
  }
}

provider "tls" {}

provider "tls" {
  alias = "proxied"

  proxy {
    from_env = true
  }
}

resource "tls_private_key" "main" {
  provider  = tls.proxied
  algorithm = "ED25519"
}

data "tls_public_key" "main" {
  private_key_pem = tls_private_key.main.private_key_pem
}

module "part" {
  source = "./part"
  key    = tls_private_key.main.private_key_pem

  providers = {
    tls        = tls
    tls.signer = tls.proxied
  }
}

output "fingerprint" {
  value = data.tls_public_key.main.public_key_fingerprint_md5
}
