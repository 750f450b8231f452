"""Native code gives what the interpreter gives."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from both_engines import assert_agrees, assert_random_program_agrees, held

from vecdialect import jit, parse
from vecdialect.backend.jit import emit
from vecdialect.backend.platforms import Platform
from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.rewrites import RewriteChecker
from vecdialect.ir.types import element_of, is_index, shape_of
from vecdialect.lowering import lowering_rules
from vecdialect.rewriting.rewriter import Listener
from vecdialect.semantics.core.scalars import dtype_of, is_integral
from vecdialect.semantics.core.values import element_shape, scalar_of

FILES = sorted((Path(__file__).parents[2] / "mlir" / "backend").glob("*.mlir"))
SHORT_FLOATS = ["bf16", "f16", "f8E4M3FN", "f8E5M2", "f8E4M3FNUZ", "f8E3M4", "f6E2M3FN", "f4E2M1FN"]


def narrowest_cpu():
    for cpu in ("sse", "neon"):
        try:
            jit("", cpu=cpu)
        except ValueError:
            continue
        return cpu
    return "host"


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_each_lit_function_agrees_with_the_interpreter(file):
    module, rng = parse(file.read_text()), np.random.default_rng(0)
    compiled = jit(module)

    def random(type):
        count = np.prod([*shape_of(type), *element_shape(element_of(type))], dtype=int)
        if is_integral(scalar_of(type)):
            return held(rng.integers(*(0, 3) if is_index(type) else (-20, 20), count).tolist(), type)
        return held(rng.normal(0, 2, count), type)

    for function in (op for op in module.ops if isinstance(op, FuncOp)):
        for _ in range(6):
            arguments = [random(type) for type in function.function_type.inputs]
            assert_agrees(module, compiled, function.sym_name.data, arguments)


def test_each_lowering_rule_fires_and_is_checked():
    fired = set()

    class Recorder(Listener):
        def after(self, rewrite):
            fired.add(rewrite.rule)

    checker = RewriteChecker()
    for file in FILES:
        emit(parse(file.read_text()), "llvm", [checker, Recorder()])
    assert [rule.name for rule in lowering_rules() if rule not in fired] == []
    assert not checker.unchecked


@pytest.mark.parametrize("seed", range(40))
def test_random_programs_agree_with_the_interpreter(seed):
    assert_random_program_agrees(seed, "host" if seed % 2 else narrowest_cpu())


@pytest.mark.parametrize("short", SHORT_FLOATS)
def test_short_floats_round_as_in_the_interpreter(short):
    modes = ["", "downward", "upward", "toward_zero", "to_nearest_away"]
    types = [f"vector<4x{element}>" for element in ("f64", "f32", short)]
    casts = [f"arith.truncf %x{i} {mode} : {types[i]} to {types[2]}" for i in (0, 1) for mode in modes]
    results, returned = (
        ", ".join([types[2]] * len(casts) + [types[1]]),
        ", ".join(f"%{i}" for i in range(len(casts))),
    )
    body = "\n".join(f"%{i} = {cast}" for i, cast in enumerate(casts))
    module = parse(f"""func.func @f(%x0: {types[0]}, %x1: {types[1]}) -> ({results}) {{
      {body}
      %back = arith.extf %0 : {types[2]} to {types[1]}
      return {returned}, %back : {results}
    }}""")
    dtype = dtype_of(element_of(module.ops.first.function_type.outputs.data[0]))
    limits, compiled = ml_dtypes.finfo(dtype), jit(module)
    least, largest, step = map(float, (limits.smallest_subnormal, limits.max, limits.eps))
    ties = [least / 2, 1.5 * least, 1 + step / 2, 1 + 1.5 * step, largest * (1 + step / 4), largest, 0, 1e300]
    for tie in ties:
        doubles = np.array([tie, -tie, tie * (1 + 2.0**-40), tie * (2.0**-40 - 1)])
        with np.errstate(over="ignore"):
            assert_agrees(module, compiled, "f", [doubles, doubles.astype(np.float32)])


@pytest.mark.parametrize("name", ["minnumf", "maxnumf", "minimumf", "maximumf"])
@pytest.mark.parametrize("cpu", ["host", narrowest_cpu()])
def test_an_extreme_heeds_a_nan_beside_what_cannot_be_one(name, cpu):
    module = parse(f"""func.func @f(%xs: vector<4xf32>, %ns: vector<4xi32>) -> (f32, f32) {{
      %ys = arith.sitofp %ns : vector<4xi32> to vector<4xf32>
      %x = vector.extract %xs[1] : f32 from vector<4xf32>
      %n = vector.extract %ns[1] : i32 from vector<4xi32>
      %y = arith.sitofp %n : i32 to f32
      %scalar = arith.{name} %x, %y : f32
      %vector = arith.{name} %ys, %xs : vector<4xf32>
      %lane = vector.extract %vector[0] : f32 from vector<4xf32>
      return %scalar, %lane : f32, f32
    }}""")
    compiled = jit(module, cpu=cpu)
    for quiet_or_signalling in (0x7FC00000, 0x7F800001):
        nans = np.full(4, quiet_or_signalling, np.int32).view(np.float32)
        assert_agrees(module, compiled, "f", [nans, np.arange(4, dtype=np.int32)])


@pytest.mark.parametrize("element", ["i8", "f16"])
@pytest.mark.parametrize("cpu", ["host", narrowest_cpu()])
def test_narrow_lanes_that_are_off_touch_no_memory(element, cpu):
    module = parse(f"""!v = vector<5x{element}> !m = memref<4x{element}> !i = vector<5xi32> !on = vector<5xi1>
    func.func @f(%a: !m, %b: !m, %at: !i, %v: !v) -> (!v, !v) {{
      %c0 = arith.constant 0 : index
      %size = arith.constant dense<4> : !i
      %on = arith.cmpi ult, %at, %size : !i
      %loaded = vector.maskedload %a[%c0], %on, %v : !m, !on, !v into !v
      %gathered = vector.gather %a[%c0][%at], %on, %v : !m, !i, !on, !v into !v
      vector.maskedstore %a[%c0], %on, %v : !m, !on, !v
      vector.scatter %b[%c0][%at], %on, %v : !m, !i, !on, !v
      return %loaded, %gathered : !v, !v
    }}""")
    numbers = [1, 2, 3, 4], [5, 6, 7, 8], [3, -(2**30), 0, 1, 2**30], [11, 12, 13, 14, 15]
    arguments = list(map(held, numbers, module.ops.first.function_type.inputs))
    assert_agrees(module, jit(module, cpu=cpu), "f", arguments)
    for name, keeps_masks in (("avx2", False), ("avx512", True)):
        code = emit(module, "llvm", platform=Platform(name, "x86_64-unknown-linux-gnu"))
        assert ("llvm.masked.load" in code) == ("llvm.masked.store" in code) == keeps_masks


HARD_FOR_LLVM = {
    "one lane of an odd row at two widths": """func.func @f(%m: memref<3xi16>) -> vector<6xi16> {
      %c0 = arith.constant 0 : index
      %row = vector.load %m[%c0] : memref<3xi16>, vector<3xi16>
      %x = vector.extract %row[0] : i16 from vector<3xi16>
      %two = vector.broadcast %x : i16 to vector<2xi16>
      %four = vector.broadcast %x : i16 to vector<4xi16>
      %six = vector.shuffle %two, %four [0, 1, 2, 3, 4, 5] : vector<2xi16>, vector<4xi16>
      %squares = arith.muli %six, %six : vector<6xi16>
      return %squares : vector<6xi16>
    }""",
    "a constant 0 / 0": """func.func @f() -> vector<3xbf16> {
      %zeros = arith.constant dense<0.0> : vector<3xbf16>
      %nans = arith.divf %zeros, %zeros : vector<3xbf16>
      return %nans : vector<3xbf16>
    }""",
    "wide lanes": """func.func @f(%x: vector<5xi128>) -> vector<5x4xf32> {
      %rows = vector.shape_cast %x : vector<5xi128> to vector<5x1xi128>
      %floats = vector.bitcast %rows : vector<5x1xi128> to vector<5x4xf32>
      return %floats : vector<5x4xf32>
    }""",
    "two kinds of store with one mask": """!m = memref<4xi32> !v = vector<4xi32>
    func.func @f(%a: !m, %b: !m, %v: !v) {
      %c0 = arith.constant 0 : index
      %ones = arith.constant dense<1> : !v
      %on = arith.cmpi sgt, %v, %ones : !v
      vector.compressstore %a[%c0], %on, %v : !m, vector<4xi1>, !v
      vector.maskedstore %a[%c0], %on, %v : !m, vector<4xi1>, !v
      vector.maskedstore %b[%c0], %on, %ones : !m, vector<4xi1>, !v
      vector.compressstore %b[%c0], %on, %ones : !m, vector<4xi1>, !v
      return
    }""",
}


@pytest.mark.parametrize("name", HARD_FOR_LLVM)
def test_what_llvm_would_miscompile_or_abort_on(name):
    module = parse(HARD_FOR_LLVM[name])
    types = module.ops.first.function_type.inputs
    arguments = [held(list(range(1, shape_of(type)[0] + 1)), type) for type in types]
    assert_agrees(module, jit(module), "f", arguments)


def test_equal_products_share_one_kernel():
    type = "memref<20x20xi32>"

    def text(repeats):
        steps = f"""linalg.matmul ins(%a, %b : {type}, {type}) outs(%c : {type})
          linalg.matmul ins(%b, %c : {type}, {type}) outs(%a : {type})
          linalg.fill ins(%x : i32) outs(%b : {type})
          linalg.matmul ins(%a, %a : {type}, {type}) outs(%b : {type})
        """
        return f"func.func @f(%a: {type}, %b: {type}, %c: {type}, %x: i32) {{ {steps * repeats} return }}"

    few, many = (emit(parse(text(repeats)), "llvm").count("\n") for repeats in (2, 8))
    assert many < 1.5 * few
    module, matrices = parse(text(2)), np.random.default_rng(0).integers(-9, 9, (3, 20, 20), np.int32)
    compiled = jit(module)
    assert dir(compiled) == ["f"]
    assert_agrees(module, compiled, "f", [*matrices, np.array(5, np.int32)])
    matrices.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        compiled.f(*matrices, 5)


def test_a_narrow_argument_keeps_its_sign_when_it_is_stored():
    f = jit("""func.func @f(%v: vector<2xi4>, %x: i4, %m: memref<3xi4>) {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      vector.store %v, %m[%c0] : memref<3xi4>, vector<2xi4>
      memref.store %x, %m[%c2] : memref<3xi4>
      return
    }""").f
    for lanes in ([-8, -1], np.array([-8, 15], np.int8)):
        f(lanes, -3, stored := np.zeros(3, np.int8))
        assert stored.tolist() == [-8, -1, -3]
