"""Each fact that is taken from xDSL's definitions of MLIR's ops, held against MLIR."""

import re

from oracles import mlir_opt, mlir_run, needs_mlir, needs_runner
from xdsl.dialects import get_all_dialects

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
    run = stock_ops(POINTERS_AND_BUFFERS)
    assert pure == stock.CHECKED_OPS
    assert {op.name for op in stock_ops(function_of(PURE)) if has_semantics(op)} <= {op.name for op in run}
    kinds = [kind for dialect in ("complex", "llvm") for kind in kinds_of(dialect)]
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


# Values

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
