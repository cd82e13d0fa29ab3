"""Renames a resource, a data source, a module call, a local, a variable or an output, with all its uses.

    resource "aws_s3_bucket" "logs" {}          resource "aws_s3_bucket" "audit" {}
    output "arn" {                              output "arn" {
      value = aws_s3_bucket.logs.arn              value = aws_s3_bucket.audit.arn
    }                                           }
                                                moved {
                                                  from = aws_s3_bucket.logs
                                                  to   = aws_s3_bucket.audit
                                                }

Start with `renaming.py`. `symbols.py` finds the definition at the cursor, and `moves.py` keeps the `moved` blocks
right. The uses come from `semantics/mentions.py`, and `verify/renames.py` tests the result.
"""
