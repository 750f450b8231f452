"""The machinery of the semantics: values, memory, and the table that binds an op to its function."""
