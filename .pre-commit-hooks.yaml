- id: skillquay-check
  name: skillquay check
  description: Checks every skill in the repository.
  entry: skillquay check
  language: rust
  pass_filenames: false
  always_run: true
