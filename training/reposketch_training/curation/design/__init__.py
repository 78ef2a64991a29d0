"""The data-set level: every pair as one complete, annotated function."""
