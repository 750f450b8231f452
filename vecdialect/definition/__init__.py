"""How an op is declared: its fields, its format and its verifier."""
