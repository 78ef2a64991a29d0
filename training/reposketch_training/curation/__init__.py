"""Measures and improves data sets of intents and code (the DataRecipe method)."""
