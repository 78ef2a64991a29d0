"""`reposketch train`, `export` and `prune`: from samples to a model that builds can use."""
