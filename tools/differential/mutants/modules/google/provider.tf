provider "google" {
  project      = "example"
  region       = "europe-west1"
  access_token = "none"
}
