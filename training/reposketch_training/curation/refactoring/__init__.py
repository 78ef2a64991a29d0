"""The code level: formatting tools, held to the behaviour of the code."""
