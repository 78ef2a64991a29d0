"""What runs in the server's child processes, so that the server itself stays quick and small."""
