variable "names" {
  type = list(string)
}

output "first" {
  value = upper(var.names[0])
}
