# Safe for any data: it needs no model, and no code does anything else afterwards.
steps:
  - leakage
  - duplicates
  - refactor
