locals {
  labels = { app = "web" }
}

resource "kubernetes_namespace_v1" "web" {
  metadata {
    name = "web"
  }
}

resource "kubernetes_deployment_v1" "web" {
  metadata {
    name      = "web"
    namespace = kubernetes_namespace_v1.web.metadata[0].name
  }

  spec {
    replicas = 2

    selector {
      match_labels = local.labels
    }

    template {
      metadata {
        labels = merge(local.labels, { tier = "front" })
      }

      spec {
        container {
          name  = "web"
          image = "web:1"
          args  = split(" ", "--port 80")

          port {
            container_port = 80
          }
        }
      }
    }
  }
}

output "uid" {
  value = one(kubernetes_deployment_v1.web.metadata[*].uid)
}
