# Drops pairs, and changes none.
steps:
  - leakage
  - duplicates
