"""Duplicates, and leakage into test sets."""
