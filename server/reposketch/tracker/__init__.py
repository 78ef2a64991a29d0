"""The study tracker: what is recorded, how it is stored, and what is worked out from it."""
