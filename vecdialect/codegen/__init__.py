"""Native code: the dot emitter, matrix lowering, LLVM emission and the JIT."""
