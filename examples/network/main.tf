resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "private" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}

resource "aws_subnet" "public" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.2.0/24"
}

locals {
  subnet_ids = [aws_subnet.private.id, aws_subnet.public.id]
}

resource "aws_route_table_association" "this" {
  for_each       = toset(local.subnet_ids)
  subnet_id      = each.key
  route_table_id = aws_vpc.main.main_route_table_id
}
