"""Which of xDSL's definitions of other projects' ops are relied on.

Several have wrong traits or bodies: `acc.atomic.update`, for one, declares no effect. So
such an op is only read, verified and printed, unless it is listed here. `tests/unit/ir/test_stock.py` holds
each listed op against MLIR. xDSL's own dialects and its users' have no other definition, so theirs count.
"""

from xdsl.ir import Operation

_OF_MLIR = (
    "acc arm_neon complex dlti emitc gpu irdl llvm ml_program mpi omp pdl pdl_interp "
    "shard smt tosa transform wasmssa"
)
_OF_ITS_USERS = "air comb fir fsm hlfir hw ltl polynomial seq"
BORROWED_DIALECTS = frozenset(f"{_OF_MLIR} {_OF_ITS_USERS}".split())
"""Those that MLIR, CIRCT, Flang and the like define, and whose ops ours do not all replace."""

_CHECKED = {
    "complex": """
        abs add angle atan2 bitcast conj constant cos create div eq exp expm1 im log log1p mul neg neq pow re
        rsqrt sign sin sqrt sub tan tanh""",
}
CHECKED_OPS = frozenset(f"{dialect}.{op}" for dialect, ops in _CHECKED.items() for op in ops.split())


def is_unchecked(kind: type[Operation]) -> bool:
    """Whether `kind` is xDSL's copy of another project's op, and no test holds it against the original."""
    borrowed = kind.__module__.startswith("xdsl.") and kind.name.partition(".")[0] in BORROWED_DIALECTS
    return borrowed and kind.name not in CHECKED_OPS
