"""Reduces a module on which something goes wrong to a small one on which it still does."""
