"""The vector dialect, one module a family."""
