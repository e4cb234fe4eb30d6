"""Playing, writing and marking lessons."""
