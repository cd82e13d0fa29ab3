# One resource for each format. Names are in mixed case, and paths are set, wherever the type allows.

data "aws_caller_identity" "current" {}
data "aws_partition" "current" {}
data "aws_region" "current" {}

locals {
  trust = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

resource "aws_vpc" "this" { cidr_block = "10.0.0.0/16" }

resource "aws_subnet" "this" {
  count             = 2
  vpc_id            = aws_vpc.this.id
  cidr_block        = "10.0.${count.index}.0/24"
  availability_zone = "${data.aws_region.current.name}${["a", "b"][count.index]}"
}

resource "aws_kms_key" "this" {}
resource "aws_route53_zone" "this" { name = "example.com" }

resource "aws_cloudwatch_event_bus" "this" { name = "Orders" }
resource "aws_cloudwatch_log_group" "this" { name = "/App/web" }
resource "aws_ecr_repository" "this" { name = "team/web" }
resource "aws_ecs_cluster" "this" { name = "Web" }
resource "aws_glue_catalog_database" "this" { name = "sales_eu" }
resource "aws_s3_bucket" "this" { bucket = "acme.site" }
resource "aws_ses_domain_identity" "this" { domain = "example.com" }
resource "aws_sns_topic" "this" { name = "Alerts" }
resource "aws_sqs_queue" "this" { name = "Jobs" }

resource "aws_cloudwatch_event_rule" "this" {
  name                = "Nightly"
  schedule_expression = "rate(1 day)"
}

resource "aws_cloudwatch_metric_alarm" "this" {
  alarm_name          = "High load"
  comparison_operator = "GreaterThanThreshold"
  evaluation_periods  = 1
  metric_name         = "Load"
  namespace           = "App"
  period              = 60
  statistic           = "Sum"
  threshold           = 1
}

resource "aws_db_parameter_group" "this" {
  name   = "orders"
  family = "postgres14"
}

resource "aws_db_subnet_group" "this" {
  name       = "orders"
  subnet_ids = aws_subnet.this[*].id
}

resource "aws_dynamodb_table" "this" {
  name         = "Orders"
  hash_key     = "id"
  billing_mode = "PAY_PER_REQUEST"

  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_eks_cluster" "this" {
  name     = "Main"
  role_arn = aws_iam_role.this["/"].arn

  vpc_config { subnet_ids = aws_subnet.this[*].id }
}

resource "aws_iam_group" "this" {
  name = "Admins"
  path = "/team/"
}

resource "aws_iam_instance_profile" "this" {
  name = "Web"
  path = "/team/"
}

resource "aws_iam_policy" "this" {
  for_each    = toset(["/", "/team/a/"])
  name_prefix = "Read"
  path        = each.key
  policy      = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:Get*", Resource = "*" }] })
}

resource "aws_iam_role" "this" {
  for_each           = toset(["/", "/team/a/"])
  name_prefix        = "Web"
  path               = each.key
  assume_role_policy = local.trust
}

resource "aws_iam_user" "this" {
  name = "Deploy"
  path = "/team/"
}

resource "aws_key_pair" "this" {
  key_name   = "Deploy"
  public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
}

resource "aws_kinesis_stream" "this" {
  name        = "Clicks"
  shard_count = 1
}

resource "aws_kms_alias" "this" {
  name          = "alias/App/data"
  target_key_id = aws_kms_key.this.id
}

resource "aws_lambda_function" "this" {
  function_name = "Resize"
  role          = aws_iam_role.this["/"].arn
  filename      = "function.zip"
  handler       = "index.handler"
  runtime       = "python3.9"
}

resource "aws_rds_cluster" "this" {
  cluster_identifier  = "orders"
  engine              = "aurora-postgresql"
  master_username     = "mock"
  master_password     = "mock-password"
  skip_final_snapshot = true
}

resource "aws_route53_record" "this" {
  zone_id = aws_route53_zone.this.zone_id
  name    = "www.example.com"
  type    = "A"
  ttl     = 60
  records = ["192.0.2.1"]
}

resource "aws_ssm_parameter" "this" {
  for_each = toset(["/App/url", "Plain"])
  name     = each.key
  type     = "String"
  value    = "x"
}
