resource "terraform_data" "accepted" {
  for_each = toset([uuid()])
}

resource "terraform_data" "negative" {
  count = -1
}
