- id: tfkeys
  name: tfkeys
  description: Finds the for_each, count and other errors that a fresh Terraform plan would hit.
  language: python
  entry: tfkeys check
  files: '\.(tf|tofu|tfvars)(\.json)?$|\.hcl$|(^|/)\.tfkeys\.toml$'
  # A change to a module can break any root that calls it, so the changed files are not enough.
  pass_filenames: false
