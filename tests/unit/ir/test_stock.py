"""Each fact that is taken from xDSL's definitions of MLIR's ops, held against MLIR."""

import re

import numpy as np
import pytest
from oracles import mlir_opt, mlir_run, needs_mlir, needs_runner
from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import Builtin
from xdsl.dialects.func import Func
from xdsl.dialects.linalg import Linalg
from xdsl.parser import Parser

import vecdialect
from vecdialect.definition.op import Op
from vecdialect.dialects.registry import new_context
from vecdialect.ir import stock
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.structure import structure_of
from vecdialect.semantics.core.table import has_semantics

C, STRUCT, V = "complex<f32>", "!llvm.struct<(i32, f32)>", "vector<2xf32>"
FORMS = {
    f"complex.{{}} %z : {C}": "abs angle conj cos exp expm1 im log log1p neg re rsqrt sign sin sqrt tan tanh",
    f"complex.{{}} %z, %w : {C}": "add atan2 div eq mul neq pow sub",
    f"complex.{{}} %z : {C} to i64": "bitcast",
    f"complex.{{}} [1.0 : f32, 2.0 : f32] : {C}": "constant",
    f"complex.{{}} %x, %y : {C}": "create",
}
PURE = [form.format(name) for form, names in FORMS.items() for name in names.split()]


def function_of(lines):
    body = "\n".join(f"%r{number} = {line}" for number, line in enumerate(lines))
    return f"""llvm.mlir.global internal constant @g(1 : i32) : i32
    func.func @f(%z: {C}, %w: {C}, %x: f32, %y: f32, %i: i32, %j: i32, %c: i1, %p: !llvm.ptr, %s: {STRUCT},
                 %v: {V}) {{
      {body}
      return
    }}"""


def stock_ops(text):
    return [op for op in vecdialect.parse(text).walk() if op.name in stock.CHECKED_OPS]


def kinds_of(dialect):
    return [kind for kind in new_context().get_dialect(dialect).operations if not issubclass(kind, Op)]


@needs_mlir
def test_every_dialect_of_mlir_is_ours_or_borrowed():
    shared = set(re.findall(r"\w+", mlir_opt("", "--show-dialects").stdout)) & set(get_all_dialects())
    # The ops of xDSL's test dialect are its own, and the one left in builtin stands for unregistered ops.
    assert not [name for name in shared - stock.BORROWED_DIALECTS - {"test", "builtin"} if kinds_of(name)]


@needs_mlir
def test_mlir_erases_each_op_that_is_taken_to_be_pure():
    text = function_of(PURE)
    assert {effects_of(op) for op in stock_ops(text)} == {Effect.NONE}
    done = mlir_opt(text, "--cse")
    assert done.returncode == 0 and " = " not in done.stdout.partition("func.func")[2]


def test_every_listed_op_is_tested():
    pure = {op.name for op in stock_ops(function_of(PURE))}
    run = [op for text in (POINTERS_AND_BUFFERS, named_ops()) for op in stock_ops(text)]
    assert pure | {op.name for op in run} == stock.CHECKED_OPS
    assert {effects_of(op) for op in run if op.name not in pure} == {Effect.UNKNOWN}
    assert {op.name for op in stock_ops(function_of(PURE)) if has_semantics(op)} <= {op.name for op in run}
    kinds = [kind for dialect in ("complex", "llvm", "linalg") for kind in kinds_of(dialect)]
    assert {kind.name for kind in kinds if structure_of(kind).commutative} == {"complex.add", "complex.mul"}


UPDATE = """acc.atomic.update %m : memref<i32> {
  ^bb0(%x: i32):
    %one = arith.constant 1 : i32
    %y = arith.addi %x, %one : i32
    acc.yield %y : i32
  }"""


def test_an_op_that_is_not_listed_may_write_and_keeps_its_constants(command):
    text = f"""func.func @f(%m: memref<i32>) -> (i32, i32, i32) {{
      %outer = arith.constant 1 : i32
      %a = memref.load %m[] : memref<i32>
      {UPDATE}
      %b = memref.load %m[] : memref<i32>
      return %a, %b, %outer : i32, i32, i32
    }}
    llvm.func @g() -> i32 {{
      %c = arith.constant 2 : i32
      llvm.return %c : i32
    }}"""
    out = command("vec-opt", "--canonicalize", "--cse", "--vector-simplify", stdin=text).stdout
    names = re.findall(r"arith.constant|memref.load|acc.atomic.update|llvm.func", out)
    assert " ".join(names) == (
        "arith.constant memref.load acc.atomic.update arith.constant memref.load llvm.func arith.constant"
    )


def test_the_ops_of_a_dialect_that_has_no_other_definition_keep_their_traits():
    (op, _) = vecdialect.parse('%0 = "test.pureop"() : () -> i32\n"test.op"() : () -> ()').body.ops
    assert effects_of(op) is Effect.NONE


ADD_BOOLS = """func.func @f(%a: memref<2xi1>) {
  linalg.add ins(%a, %a : memref<2xi1>, memref<2xi1>) outs(%a : memref<2xi1>)
  func.return
}"""


@pytest.mark.parametrize(
    "engine", [vecdialect.interpret, lambda text, name, a: vecdialect.jit(text)[name](a)]
)
def test_a_named_op_that_is_not_listed_does_not_run(monkeypatch, engine):
    monkeypatch.setattr(stock, "CHECKED_OPS", stock.CHECKED_OPS - {"linalg.add"})
    structure_of.cache_clear()
    try:
        with pytest.raises(vecdialect.LocatedError, match=r":2:3: error: .*'linalg.add'"):
            engine(ADD_BOOLS, "f", np.array([True, False]))
    finally:
        structure_of.cache_clear()


def test_a_body_that_xdsl_built_is_corrected_too():
    context = Context()
    for dialect in (Builtin, Func, Linalg):
        context.load_dialect(dialect)
    bits = np.array([True, False])
    vecdialect.interpret(Parser(context, ADD_BOOLS).parse_module(), "f", bits)
    assert bits.tolist() == [True, False]


@needs_mlir
@pytest.mark.parametrize(("name", "source", "target"), [("sub", "i1", "i1"), ("mul", "i8", "i32")])
def test_a_named_op_on_types_that_mlir_refuses_is_refused(name, source, target):
    text = f"""func.func @f(%a: memref<2x{source}>, %b: memref<2x{target}>) {{
      linalg.{name} ins(%a, %a : memref<2x{source}>, memref<2x{source}>) outs(%b : memref<2x{target}>)
      return
    }}"""
    assert mlir_opt(text).returncode == 1
    with pytest.raises(vecdialect.LocatedError, match=f":2:7: error: 'linalg.{name}' op"):
        vecdialect.parse(text)


# Values

WINDOW = "{dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[1, 3]> : tensor<2xi64>}"
WINDOWED = {
    "pooling_nchw_max": "1x2x4x6 2x3 1x2x2x2",
    "conv_2d_nchw_fchw": "1x2x4x6 3x2x2x3 1x3x2x2",
    "conv_2d_nhwc_fhwc": "1x4x6x2 3x2x3x2 1x2x2x3",
    "conv_2d_nhwc_hwcf": "1x4x6x2 2x3x2x3 1x2x2x3",
    "conv_2d_ngchw_fgchw": "1x2x2x4x6 2x2x2x2x3 1x2x2x2x2",
    "conv_2d_ngchw_gfchw": "1x2x2x4x6 2x2x2x2x3 1x2x2x2x2",
    "conv_2d_nhwgc_gfhwc": "1x4x6x2x2 2x2x2x3x2 1x2x2x2x2",
}
NAMED = [
    *((name, f"8x{t} 8x{t} 8x{t}") for name in ("add", "mul", "max", "min") for t in ("f32", "i8", "i1")),
    *(("sub", f"8x{t} 8x{t} 8x{t}") for t in ("f32", "i8")),
    *((name, "8xf32 8xf32") for name in ("exp", "log", "sqrt")),
    ("select", "8xi1 8xf32 8xf32 8xf32"),
    ("quantized_matmul", "2x3xi8 3x2xi8 i32 i32 2x2xi32"),
    *((f"{name} {WINDOW}", f"{shapes} ".replace(" ", "xf32 ")) for name, shapes in WINDOWED.items()),
    (f"pooling_nchw_max {WINDOW}", "1x2x4x6xi8 2x3xi8 1x2x2x2xi8"),
    (f"conv_2d_nhwc_hwcf {WINDOW}", "1x4x6x2xi8 2x3x2x3xi8 1x2x2x3xi32"),
    (f"conv_2d_nhwc_hwcf {WINDOW}", "1x4x6x2xi1 2x3x2x3xi1 1x2x2x3xi1"),
    ("reduce", "2x3x2xf32 2x2xf32"),
]
REDUCTION = "dimensions = [1] (%x: f32, %y: f32) { %d = arith.subf %x, %y : f32 linalg.yield %d : f32 }"


def named_ops(cases=NAMED):
    """A program that runs each named op on random numbers, and prints its output."""
    random, globals_, lines = np.random.default_rng(0), [], []
    for case, (head, operands) in enumerate(cases):
        names, types = [], []
        for number, operand in enumerate(operands.split()):
            *shape, element = operand.split("x")
            low, high = (0, 2) if element == "i1" else (1, 9) if head in ("log", "sqrt") else (-9, 9)
            values = random.integers(low, high, list(map(int, shape)))
            literal = values.astype({"f32": float}.get(element, int)).tolist()
            name, type = f"g{case}_{number}", f"memref<{operand}>" if shape else element
            if shape:
                globals_.append(f'memref.global "private" @{name} : {type} = dense<{literal}>')
            lines.append(
                f"%{name} = {f'memref.get_global @{name}' if shape else f'arith.constant {literal}'} : {type}"
            )
            names.append(f"%{name}")
            types.append(type)
        ins, flat = f"{', '.join(names[:-1])} : {', '.join(types[:-1])}", f"<{values.size}x{element}>"
        body = REDUCTION if head == "reduce" else ""
        lines.append(f"""linalg.{head} ins({ins}) outs(%{name} : {type}) {body}
          %flat{case} = memref.collapse_shape %{name} [{list(range(len(shape)))}] : {type} into memref{flat}
          affine.for %k = 0 to {values.size} {{
            %e = memref.load %flat{case}[%k] : memref{flat}
            vector.print %e : {element}
          }}""")
    return "\n".join([*globals_, "func.func @main() {", *lines, "return }"])


POINTERS_AND_BUFFERS = f"""
llvm.func @printI64(i64)
llvm.mlir.global internal constant @numbers(dense<[5, 6, 7]> : tensor<3xi64>) : !llvm.array<3 x i64>
func.func @main() {{
  %two = llvm.mlir.constant(2 : index) : i64
  %numbers = llvm.mlir.addressof @numbers : !llvm.ptr
  %last = llvm.getelementptr %numbers[0, %two] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<3 x i64>
  %seven = llvm.load %last : !llvm.ptr -> i64
  %slot = llvm.alloca %two x i64 : (i64) -> !llvm.ptr
  llvm.store %seven, %slot : i64, !llvm.ptr
  %address = llvm.ptrtoint %slot : !llvm.ptr to i64
  %again = llvm.inttoptr %address : i64 to !llvm.ptr
  %stored = llvm.load %again : !llvm.ptr -> i64
  %empty = llvm.mlir.undef : !llvm.struct<(i32, i64)>
  %pair = llvm.insertvalue %stored, %empty[1] : !llvm.struct<(i32, i64)>
  %member = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i64)>
  llvm.call @printI64(%member) : (i64) -> ()

  %x = arith.constant 2.0 : f32
  %y = arith.constant -3.0 : f32
  %z = complex.create %x, %y : {C}
  %square = complex.mul %z, %z : {C}
  %sum = complex.add %square, %square : {C}
  %w = complex.sub %sum, %z : {C}
  %re = complex.re %w : {C}
  %im = complex.im %w : {C}
  vector.print %re : f32
  vector.print %im : f32

  %c0 = arith.constant 0 : index
  %t = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %copy = bufferization.alloc_tensor() copy(%t) : tensor<2xf32>
  %m = bufferization.to_buffer %copy : tensor<2xf32> to memref<2xf32>
  %clone = bufferization.clone %m : memref<2xf32> to memref<2xf32>
  memref.store %y, %clone[%c0] : memref<2xf32>
  %changed = bufferization.to_tensor %clone restrict : memref<2xf32> to tensor<2xf32>
  %out = memref.alloc() : memref<2xf32>
  bufferization.materialize_in_destination %changed in writable %out : (tensor<2xf32>, memref<2xf32>) -> ()
  %before = vector.load %m[%c0] : memref<2xf32>, {V}
  %after = vector.load %out[%c0] : memref<2xf32>, {V}
  vector.print %before : {V}
  vector.print %after : {V}
  return
}}"""


@needs_runner
def test_pointers_complex_numbers_and_buffers_run_as_in_mlir(command):
    wanted = mlir_run(POINTERS_AND_BUFFERS, "--one-shot-bufferize")
    for engine in ("interpreter", "jit"):
        done = command("vec-run", f"--engine={engine}", stdin=POINTERS_AND_BUFFERS)
        assert (done.stderr, done.stdout) == ("", wanted)


@needs_runner
def test_the_constants_that_only_native_code_has_are_as_in_mlir(command):
    text = f"""func.func @main() {{
      %z = complex.constant [1.0 : f32, 2.0 : f32] : {C}
      %im = complex.im %z : {C}
      vector.print %im : f32
      %null = llvm.mlir.zero : !llvm.ptr
      %address = llvm.ptrtoint %null : !llvm.ptr to i64
      vector.print %address : i64
      return
    }}"""
    assert command("vec-run", "--engine=jit", stdin=text).stdout == mlir_run(text)


@needs_runner
def test_named_linalg_ops_run_as_in_mlir(command):
    text = named_ops()
    wanted = mlir_run(text)
    assert command("vec-run", stdin=text).stdout == wanted
    # The generic form shows the bodies, and MLIR then goes by them.
    assert mlir_run(command("vec-opt", "--mlir-print-op-generic", stdin=text).stdout) == wanted
    compiled = command("vec-run", "--engine=jit", stdin=named_ops(NAMED[:-1]))  # all but linalg.reduce
    assert compiled.stdout.splitlines() == wanted.splitlines()[:-4]
