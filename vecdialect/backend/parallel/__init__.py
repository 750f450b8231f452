"""Turns `scf.parallel` and `scf.forall` into loops over tasks, which the backend runs in its pool of threads.

`independence` says whether a loop may run on several threads, `work` whether that could pay, and `tiling`
cuts it into tasks. The other loops are left to `lowering.scf`, which runs their iterations in order.
"""
