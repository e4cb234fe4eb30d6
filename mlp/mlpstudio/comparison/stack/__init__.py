"""Many small networks trained as one, which makes comparisons quick."""
