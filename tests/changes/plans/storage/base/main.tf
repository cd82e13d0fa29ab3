locals {
  queues = { created = 30, shipped = 60 }
}

resource "aws_kms_key" "data" {
  description         = "Encrypts the data of orders"
  enable_key_rotation = true
}

resource "aws_kms_alias" "data" {
  name          = "alias/orders"
  target_key_id = aws_kms_key.data.key_id
}

resource "aws_s3_bucket" "invoices" {
  bucket = "invoices-${data.aws_caller_identity.current.account_id}"
}

resource "aws_s3_bucket_versioning" "invoices" {
  bucket = aws_s3_bucket.invoices.id

  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_server_side_encryption_configuration" "invoices" {
  bucket = aws_s3_bucket.invoices.id

  rule {
    apply_server_side_encryption_by_default {
      sse_algorithm     = "aws:kms"
      kms_master_key_id = aws_kms_key.data.arn
    }
  }
}

resource "aws_s3_bucket_public_access_block" "invoices" {
  bucket              = aws_s3_bucket.invoices.id
  block_public_acls   = true
  block_public_policy = true
}

data "aws_iam_policy_document" "invoices" {
  statement {
    effect    = "Deny"
    actions   = ["s3:DeleteObject"]
    resources = ["${aws_s3_bucket.invoices.arn}/archive/*"]

    principals {
      type        = "AWS"
      identifiers = ["arn:aws:iam::111122223333:root"]
    }
  }
}

resource "aws_s3_bucket_policy" "invoices" {
  bucket = aws_s3_bucket.invoices.id
  policy = data.aws_iam_policy_document.invoices.json
}

resource "aws_s3_object" "settings" {
  bucket       = aws_s3_bucket.invoices.id
  key          = "settings.json"
  content_type = "application/json"
  content      = jsonencode({ table = aws_dynamodb_table.orders.name, retries = 3 })
}

resource "aws_dynamodb_table" "orders" {
  name         = "orders"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"

  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_sns_topic" "events" {
  name = "order-events"
}

resource "aws_sqs_queue" "dead" {
  name = "orders-dead"
}

resource "aws_sqs_queue" "work" {
  for_each                   = local.queues
  name                       = "orders-${each.key}"
  visibility_timeout_seconds = each.value
  tags                       = { DeadLetters = aws_sqs_queue.dead.arn }
}

resource "aws_sns_topic_subscription" "work" {
  for_each      = aws_sqs_queue.work
  topic_arn     = aws_sns_topic.events.arn
  protocol      = "sqs"
  endpoint      = each.value.arn
  filter_policy = jsonencode({ kind = [each.key] })
}

resource "aws_secretsmanager_secret" "settings" {
  name       = "orders/settings"
  kms_key_id = aws_kms_key.data.arn
}

resource "aws_secretsmanager_secret_version" "settings" {
  secret_id     = aws_secretsmanager_secret.settings.id
  secret_string = jsonencode({ table = aws_dynamodb_table.orders.arn, mode = "live" })
}
