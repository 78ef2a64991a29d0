# Every pair as an annotated function: by rule, and by --model where no rule serves.
steps:
  - leakage
  - duplicates
  - design:
      otherwise: drop
  - refactor
