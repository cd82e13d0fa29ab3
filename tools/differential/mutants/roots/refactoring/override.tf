resource "terraform_data" "single" {
  input = "overridden"
}

output "inner" {
  description = "The ids of the parts."
}
