"""The network itself: activations, losses, initializers, layers."""
