"""What lets a run pause, go back and continue exactly. None of it changes what is learned."""
