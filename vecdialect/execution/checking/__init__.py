"""Checks that two pieces of IR mean the same: `vec-check` and `--verify-rewrites`."""
