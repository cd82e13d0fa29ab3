variable "ranges" {
  type    = map(string)
  default = { pods = "10.1.0.0/16" }
}

resource "google_compute_network" "main" {
  name                    = "main"
  auto_create_subnetworks = false
  mtu                     = 1460
}

resource "google_compute_subnetwork" "nodes" {
  name          = "nodes"
  network       = google_compute_network.main.self_link
  ip_cidr_range = "10.0.0.0/20"

  dynamic "secondary_ip_range" {
    for_each = var.ranges

    content {
      range_name    = secondary_ip_range.key
      ip_cidr_range = secondary_ip_range.value
    }
  }
}

resource "google_storage_bucket" "logs" {
  for_each = toset(["audit", "access"])
  name     = "example-${each.key}"
  location = "EU"
  labels   = { kind = each.value }

  versioning {
    enabled = true
  }

  lifecycle_rule {
    action {
      type = "Delete"
    }
    condition {
      age = 30
    }
  }
}

output "urls" {
  value = [google_storage_bucket.logs["audit"].url, google_compute_subnetwork.nodes.gateway_address]
}
