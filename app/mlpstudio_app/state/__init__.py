"""What is open, how it changes, and the threads that work on it."""
