"""The checks that each op needs, by dialect."""
