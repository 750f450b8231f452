"""The vector ops that need the machine."""
