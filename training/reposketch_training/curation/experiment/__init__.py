"""Did curation help? Fine-tunes on each data set before and after it, and compares the models."""
