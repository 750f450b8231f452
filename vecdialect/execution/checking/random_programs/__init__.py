"""Random programs that are valid, and free of undefined behaviour whatever their arguments."""
