"""What a network sees in pictures."""
