"""The commands `vec-opt`, `vec-run` and `vec-check`."""
