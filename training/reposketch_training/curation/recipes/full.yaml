# All three levels. It needs --model, and --classifier from `reposketch correlation train`.
steps:
  - leakage
  - duplicates
  - correct
  - design
  - refactor
