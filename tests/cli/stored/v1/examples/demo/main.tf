resource "terraform_data" "excluded" {
  for_each = toset([uuid()])
}
