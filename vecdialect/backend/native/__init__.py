"""Turns LLVM IR into machine code, and that into functions that Python can call."""
