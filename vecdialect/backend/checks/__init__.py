"""Makes native code stop where the interpreter does.

`insertion` puts check ops ahead of the program's accesses before anything is lowered, so the code that the
lowering generates is checked once, at the op that it stands for. After the lowering, `hoisting` drops the
checks that index ranges decide, and takes others out of loops. `llvm.dialects.check` writes the rest.
"""
