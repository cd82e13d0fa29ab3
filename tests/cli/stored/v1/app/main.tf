# tfkeys-ignore-file: sensitive-keys the names are public

variable "by_id" {
  type = bool
}

resource "terraform_data" "source" {}

resource "terraform_data" "in_prod" {
  for_each = toset([var.by_id ? terraform_data.source.id : "fixed"])
}

resource "terraform_data" "above" {
  # tfkeys-ignore: unknown-for-each applied in two steps
  for_each = toset([terraform_data.source.id])
}

resource "terraform_data" "beside" {
  count = length(terraform_data.source.id) // tfkeys-ignore: unknown-count
}

resource "terraform_data" "secret" {
  for_each = toset([sensitive("a")])
}

module "absent" {
  source = "example/absent/null"
}
