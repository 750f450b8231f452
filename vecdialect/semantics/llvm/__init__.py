"""The llvm ops. Most are defined by ops of other dialects; the rest deal in pointers and aggregates."""
