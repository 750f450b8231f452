"""Native code: LLVM IR, its compilation, and the JIT."""
