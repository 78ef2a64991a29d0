"""What a data set is like: sizes, readability, issues and designs."""
