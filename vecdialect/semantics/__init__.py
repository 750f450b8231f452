"""What each op means, written once as a NumPy function. `table` finds and calls them."""
