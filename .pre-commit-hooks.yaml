- id: tfkeys
  name: tfkeys
  description: Finds the for_each, count and other errors that a fresh Terraform plan would hit.
  language: python
  entry: tfkeys check
  # pre-commit matches `files` only against files that still exist, and deleting one can break a plan too.
  always_run: true
  # A change to a module can break any root that calls it, so the changed files are not enough.
  pass_filenames: false
