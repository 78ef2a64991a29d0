"""The pair level: how well code answers its intent, and a model's correction where it does not."""
