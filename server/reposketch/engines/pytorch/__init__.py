"""The transformers engine. It runs in this process, and only `engine` can be imported without torch."""
