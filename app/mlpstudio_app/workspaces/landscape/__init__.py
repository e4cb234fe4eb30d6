"""The Landscape tab."""
