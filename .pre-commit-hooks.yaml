- id: rulefold-check-generated
  name: rulefold check-generated
  description: Fail when the generated layers are not what the sources give.
  entry: rulefold check-generated
  language: python
  pass_filenames: false
  always_run: true

- id: rulefold-lint
  name: rulefold lint
  description: Check the rules for what would serve an agent badly.
  entry: rulefold lint
  language: python
  pass_filenames: false
  files: \.(md|mdc|json|toml)$

- id: rulefold-sync-check
  name: rulefold sync --check
  description: Fail when the agents' files are not what the sources give.
  entry: rulefold sync --check
  language: python
  pass_filenames: false
  always_run: true

- id: rulefold-review
  name: rulefold review
  description: Fail when a staged line breaks a rule.
  entry: rulefold review --staged
  language: python
  pass_filenames: false
  always_run: true
