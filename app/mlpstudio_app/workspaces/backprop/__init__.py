"""The Backprop tab."""
