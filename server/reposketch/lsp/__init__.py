"""The language server: a thin front end over the pipeline, which runs in child processes."""
