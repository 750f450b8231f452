import pytest

from vecdialect import LocatedError, interpret

POINTERS = "vector<2x!llvm.ptr>"


@pytest.mark.parametrize(
    "op",
    [
        f"%r = vector.from_elements %p, %p : {POINTERS}",
        f"%r = vector.broadcast %p : !llvm.ptr to {POINTERS}",
        f"%r = vector.extract %v[0] : !llvm.ptr from {POINTERS}",
        f"%r = llvm.extractelement %v[%n : i64] : {POINTERS}",
        f"%r = arith.select %mask, %v, %v : vector<2xi1>, {POINTERS}",
        f"vector.print %v : {POINTERS}",
        "%r = tensor.from_elements %p : tensor<1x!llvm.ptr>",
        "%r = tensor.splat %p : tensor<1x!llvm.ptr>",
    ],
)
def test_the_interpreter_refuses_at_the_op(op):
    text = f"""func.func @f(%n: i64, %steps: vector<2xi64>, %mask: vector<2xi1>) {{
      %p = llvm.alloca %n x i32 : (i64) -> !llvm.ptr
      %v = llvm.getelementptr %p[%steps] : (!llvm.ptr, vector<2xi64>) -> {POINTERS}, i32
      {op}
      return
    }}"""
    with pytest.raises(LocatedError, match=r":4:\d+: .*llvm.ptr>' are not supported"):
        interpret(text, "f", 1, [0, 0], [True, False])
