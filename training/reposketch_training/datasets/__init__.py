"""`reposketch dataset`: from repositories to the prompts of a build, each with its right reply."""
