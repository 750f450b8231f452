"""Runs programs on the meanings in `semantics`, and checks that two of them agree."""
