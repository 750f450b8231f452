"""LLVM lays the lanes of a vector bit after bit, so one of `i1` or `i24` is no array of them."""

import numpy as np
import pytest
from oracles import mlir_run

import vecdialect

BYTES = [0xB6, 0x5D, 0xE3, 0x19, 0x8F, 0x42, 0xF0, 0x7A]
TYPES = [(8, 1), (16, 1), (4, 4), (8, 3), (2, 24), (8, 7)]
ENGINES = {
    "interpreter": lambda text: lambda *arguments: vecdialect.interpret(text, "f", *arguments),
    "jit": lambda text: vecdialect.jit(text).f,
}


def program(lanes, width):
    """Gives the lanes that `%from` holds, and stores them at `%to`."""
    row, wide = f"vector<{lanes}xi{width}>", f"vector<{lanes}xi32>"
    return f"""func.func @f(%from: !llvm.ptr, %to: !llvm.ptr) -> {wide} {{
      %row = llvm.load %from {{alignment = 1}} : !llvm.ptr -> {row}
      llvm.store %row, %to {{alignment = 1}} : {row}, !llvm.ptr
      %wide = arith.extui %row : {row} to {wide}
      return %wide : {wide}
    }}"""


def lanes_of(lanes, width):
    return [
        int.from_bytes(bytes(BYTES), "little") >> lane * width & (1 << width) - 1 for lane in range(lanes)
    ]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("lanes", "width"), [*TYPES, (3, 1), (5, 3)])
def test_a_vector_takes_only_its_bits(engine, lanes, width):
    size = -(-lanes * width // 8)
    source, target = np.uint8(BYTES[:size]), np.zeros(size, np.uint8)
    assert ENGINES[engine](program(lanes, width))(source, target).tolist() == lanes_of(lanes, width)
    kept = int.from_bytes(source.tobytes(), "little") % (1 << lanes * width)
    assert int.from_bytes(target.tobytes(), "little") == kept


def test_llvm_agrees():
    calls = "".join(
        f"""%r{n} = func.call @f{n}(%p, %p) : (!llvm.ptr, !llvm.ptr) -> vector<{lanes}xi32>
            vector.print %r{n} : vector<{lanes}xi32>\n"""
        for n, (lanes, _) in enumerate(TYPES)
    )
    functions = "\n".join(program(*type).replace("@f", f"@f{n}") for n, type in enumerate(TYPES))
    printed = mlir_run(f"""{functions}
      func.func @main() {{
        %one = arith.constant 1 : i64
        %p = llvm.alloca %one x vector<8xi8> : (i64) -> !llvm.ptr
        %bytes = arith.constant dense<{BYTES}> : vector<8xi8>
        llvm.store %bytes, %p : vector<8xi8>, !llvm.ptr
        {calls} return
      }}""")
    assert printed.splitlines() == [f"( {', '.join(map(str, lanes_of(*type)))} )" for type in TYPES]


@pytest.mark.parametrize("engine", ENGINES)
def test_each_element_of_a_matrix_takes_a_byte(engine):
    shape = "{isVolatile = false, rows = 3 : i32, columns = 2 : i32}"
    text = f"""func.func @f(%from: !llvm.ptr, %to: !llvm.ptr, %stride: i64) {{
      %m = llvm.intr.matrix.column.major.load %from, <stride = %stride> {shape}
        : vector<6xi1> from !llvm.ptr stride i64
      llvm.intr.matrix.column.major.store %m, %to, <stride = %stride> {shape}
        : vector<6xi1> to !llvm.ptr stride i64
      return
    }}"""
    source, target = np.array([1, 0, 1, 1, 0, 1, 1], bool), np.zeros(7, bool)
    ENGINES[engine](text)(source, target, 4)
    assert target.tolist() == [1, 0, 1, 0, 0, 1, 1]
