"""Lowers vector ops step by step, one file a lowering. `stages` says in which order."""
