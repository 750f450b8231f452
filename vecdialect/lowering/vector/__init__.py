"""Takes n-D and compound vector ops apart, into ops on one row and picks of whole rows, which are free."""
