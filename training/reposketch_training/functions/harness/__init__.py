"""What runs inside the sandbox. It is copied there, so it imports only the standard library and itself."""
