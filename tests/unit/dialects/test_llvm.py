"""The llvm dialect, held against what MLIR lowers vector code to."""

from pathlib import Path

import numpy as np
import pytest
from oracles import mlir_opt, needs_mlir

import vecdialect
from vecdialect.ir.effects import Effect, effects_of

FORMS = (Path(__file__).parents[2] / "mlir/dialects/llvm-lowered.mlir").read_text()
ENGINES = [vecdialect.interpret, lambda text, name, *arguments: vecdialect.jit(text)[name](*arguments)]


def generic(text):
    done = mlir_opt(text, "--mlir-print-op-generic")
    assert done.returncode == 0, done.stderr
    return done.stdout


@needs_mlir
def test_mlir_reads_back_the_same_from_both_forms(command):
    wanted = generic(FORMS)
    for text in (FORMS, wanted):
        for flags in ([], ["--mlir-print-op-generic"]):
            assert generic(command("vec-opt", *flags, stdin=text).stdout) == wanted


def test_the_custom_form_is_mlirs(command):
    printed = [line.rstrip() for line in command("vec-opt", stdin=FORMS).stdout.strip().splitlines()]
    assert printed == FORMS[FORMS.index("module {") :].strip().splitlines()


def test_only_accesses_and_calls_have_effects():
    effects = {op.name: effects_of(op) for op in vecdialect.parse(FORMS).walk()}
    reads = {f"llvm.intr.masked.{name}" for name in ("load", "gather", "expandload")}
    writes = {f"llvm.intr.masked.{name}" for name in ("store", "scatter", "compressstore")} | {"llvm.store"}
    assert {name for name, effect in effects.items() if effect is Effect.READ} == reads
    assert {name for name, effect in effects.items() if effect is Effect.WRITE} == writes
    assert effects["llvm.load"] == Effect.READ | Effect.WRITE  # it is volatile
    assert effects["llvm.call"] is Effect.UNKNOWN


def test_a_function_keeps_its_constants(command):
    text = "llvm.func @f() -> f32 {\n %c = arith.constant 2.0 : f32\n llvm.return %c : f32 }"
    out = command("vec-opt", "--canonicalize", stdin=text).stdout
    assert out.index("llvm.func") < out.index("arith.constant")


@pytest.mark.parametrize(
    "line",
    [
        "%r = llvm.add %x, %x : f32",
        "%r = llvm.sext %i : i32 to i8",
        "%r = llvm.bitcast %v : vector<4xf32> to i64",
        "%r = llvm.extractvalue %s[2] : !llvm.struct<(i32, f32)>",
        "%r = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, f32)>",
        "%r = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, f32",
        "%r = llvm.shufflevector %v, %v [] : vector<4xf32>",
        '%r = "llvm.intr.vector.reduce.add"(%v) : (vector<4xf32>) -> f32',
        "%r = llvm.mlir.poison : vector<2x2xf32>",
        "llvm.call @f(%x) : (f32) -> ()",
    ],
)
def test_an_invalid_op_is_refused(line):
    arguments = "%i: i32, %x: f32, %v: vector<4xf32>, %p: !llvm.ptr, %s: !llvm.struct<(i32, f32)>"
    with pytest.raises(vecdialect.LocatedError, match=r":2:\d+: error"):
        vecdialect.parse(f"llvm.func @f({arguments}) {{\n{line}\nllvm.return }}")


F, I, M = "vector<4xf32>", "vector<4xi32>", "vector<4xi1>"  # noqa: E741
INTEGER_OPS = "addi subi muli shli shrsi shrui divsi divui remui andi ori xori minsi maxsi minui maxui"
FLOAT_OPS = "addf subf mulf divf remf minimumf maximumf minnumf maxnumf"
FUNCTIONS = "absf ceil floor round roundeven sqrt exp exp2 log log2 log10 sin cos tan asin acos tanh"
KINDS = "add mul and or xor minsi maxsi minui maxui"
PURE = [
    *((f"arith.{name} %i, %j : {I}", I) for name in INTEGER_OPS.split()),
    *((f"arith.{name} %x, %y : {F}", F) for name in FLOAT_OPS.split()),
    *((f"math.{name} %x : {F}", F) for name in FUNCTIONS.split()),
    *((f"math.{name} %x, %y : {F}", F) for name in ("powf", "copysign", "atan2")),
    *((f"math.{name} %i : {I}", I) for name in ("absi", "ctlz", "cttz", "ctpop")),
    *((f"math.{name} %x : {F}", M) for name in ("isnan", "isfinite")),
    *((f"arith.cmpi {name}, %i, %j : {I}", M) for name in ("ne", "sle", "sgt", "ult", "uge")),
    *((f"arith.cmpf {name}, %x, %y : {F}", M) for name in ("oge", "one", "ord", "ult", "une", "uno")),
    *((f"arith.{name} %i : {I} to {F}", F) for name in ("sitofp", "uitofp", "bitcast")),
    *((f"arith.{name} %i : {I} to vector<4xi64>", "vector<4xi64>") for name in ("extsi", "extui")),
    *((f"vector.reduction <{kind}>, %i : {I} into i32", "i32") for kind in KINDS.split()),
    *((f"vector.reduction <{kind}>, %x : {F} into f32", "f32") for kind in ("mul", "minimumf", "maxnumf")),
    *(
        (f"vector.mask %m {{ vector.reduction <{kind}>, %i : {I} into i32 }} : {M} -> i32", "i32")
        for kind in KINDS.split()
    ),
    (f"arith.select %m, %x, %y : {M}, {F}", F),
    (f"arith.fptosi %x : {F} to {I}", I),
    (f"vector.bitcast %i : {I} to vector<2xi64>", "vector<2xi64>"),
    (f"vector.shuffle %x, %y [7, 0, 2] : {F}, {F}", "vector<3xf32>"),
    (
        f"vector.broadcast %x : {F} to vector<1x4xf32>\n%z = vector.extract %r[0] : {F} from vector<1x4xf32>",
        F,
    ),
]


@needs_mlir
def test_each_op_computes_what_it_was_lowered_from():
    text = "\n".join(
        f"func.func @f{n}(%i: {I}, %j: {I}, %x: {F}, %y: {F}, %m: {M}) -> {type} {{\n"
        f"%r = {line}\n return {'%z' if '%z' in line else '%r'} : {type} }}"
        for n, (line, type) in enumerate(PURE)
    )
    lowered = mlir_opt(
        text, "--convert-vector-to-llvm", "--convert-to-llvm", "--reconcile-unrealized-casts"
    ).stdout
    assert lowered.count("llvm.func") == len(PURE)
    before, after, compiled = vecdialect.parse(text), vecdialect.parse(lowered), vecdialect.jit(lowered)
    arguments = [-7, 90, 0, 13], [3, 1, 30, 5], [0.5, -1.5, 2.5, 0.25], [2, 3, -1.25, 4], [1, 1, 0, 1]
    for n, (line, _) in enumerate(PURE):
        wanted = vecdialect.interpret(before, f"f{n}", *arguments)
        for got in (vecdialect.interpret(after, f"f{n}", *arguments), compiled[f"f{n}"](*arguments)):
            assert np.allclose(got, wanted, rtol=1e-6, equal_nan=True), line


ACCESSES = [
    f"%v = vector.maskedload %b[%k], %m, %x : memref<?xf32>, {M}, {F} into {F}",
    f"%v = vector.expandload %b[%k], %m, %x : memref<?xf32>, {M}, {F} into {F}",
    f"%v = vector.gather %b[%k][%i], %m, %x : memref<?xf32>, {I}, {M}, {F} into {F}",
    f"%v = vector.load %b[%k] : memref<?xf32>, {F}",
    f"vector.maskedstore %b[%k], %m, %x : memref<?xf32>, {M}, {F}",
    f"vector.compressstore %b[%k], %m, %x : memref<?xf32>, {M}, {F}",
    f"vector.scatter %b[%k][%i], %m, %x : memref<?xf32>, {I}, {M}, {F}",
    f"vector.store %x, %b[%k] : memref<?xf32>, {F}",
]


@needs_mlir
@pytest.mark.parametrize("access", ACCESSES)
def test_an_access_through_a_pointer_stops_where_the_vector_op_does(access):
    text = f"""func.func @f(%b: memref<?xf32>, %k: index, %i: {I}, %m: {M}, %x: {F}) -> {F} {{
      {access}
      return {"%v" if "%v" in access else "%x"} : {F}
    }}"""
    lowered = mlir_opt(text, "--convert-vector-to-llvm").stdout

    def outcome(run, start):
        memory = np.arange(6, dtype=np.float32)
        try:
            return run(memory, start, [2, 0, 1, 99], [0, 1, 1, 0], [9, 8, 7, 6]).tolist(), memory.tolist()
        except vecdialect.LocatedError:
            return "stops"

    runs = [lambda *x: vecdialect.interpret(lowered, "f", *x), vecdialect.jit(lowered).f]
    for start in range(-2, 7):
        wanted = outcome(lambda *x: vecdialect.interpret(text, "f", *x), start)
        assert [outcome(run, start) for run in runs] == [wanted] * 2


LOOP = """
llvm.func @twice(%x: vector<2xi32>) -> vector<2xi32> {
  %y = llvm.add %x, %x : vector<2xi32>
  llvm.return %y : vector<2xi32>
}
llvm.func @f(%n: i64) -> vector<2xi32> {
  %one = llvm.mlir.constant(1 : index) : i64
  %rows = llvm.mlir.constant(dense<[[1, 2], [3, 4]]> : vector<2x2xi32>) : !llvm.array<2 x vector<2xi32>>
  %slot = llvm.alloca %one x !llvm.struct<(i8, array<2 x vector<2xi32>>)> : (i64) -> !llvm.ptr
  %array = llvm.getelementptr %slot[0, 1]
    : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, array<2 x vector<2xi32>>)>
  llvm.store %rows, %array : !llvm.array<2 x vector<2xi32>>, !llvm.ptr
  %second = llvm.getelementptr %slot[16] : (!llvm.ptr) -> !llvm.ptr, i8
  %start = llvm.load %second : !llvm.ptr -> vector<2xi32>
  llvm.br ^head(%n, %start : i64, vector<2xi32>)
^head(%left: i64, %x: vector<2xi32>):
  llvm.switch %left : i64, ^body [0: ^done]
^body:
  %y = llvm.call @twice(%x) : (vector<2xi32>) -> vector<2xi32>
  %less = llvm.sub %left, %one : i64
  llvm.br ^head(%less, %y : i64, vector<2xi32>)
^done:
  llvm.return %x : vector<2xi32>
}"""


@pytest.mark.parametrize("engine", ENGINES)
def test_functions_branches_and_aggregates_in_memory(engine):
    assert engine(LOOP, "f", 3).tolist() == [24, 32]


def test_the_checker_finds_a_masked_maximum_that_starts_near_zero():
    def function(body):
        return f"func.func @f(%x: {F}, %m: {M}) -> f32 {{ {body} return %r : f32 }}"

    def lowered(start):
        return function(f"""%c = llvm.mlir.constant(dense<{start}> : {F}) : {F}
          %s = llvm.select %m, %x, %c : {M}, {F}
          %r = llvm.intr.vector.reduce.fmaximum(%s) : ({F}) -> f32""")

    masked = function(
        f"%r = vector.mask %m {{ vector.reduction <maximumf>, %x : {F} into f32 }} : {M} -> f32"
    )
    assert vecdialect.check_equivalent(masked, lowered("-1.401300e-45")).status == 1
    assert vecdialect.check_equivalent(masked, lowered("0xFF800000")).status == 0


@pytest.mark.parametrize("engine", ENGINES)
def test_a_large_masked_load_needs_only_the_lanes_that_are_on(engine):
    row, mask = "vector<2048xf32>", "vector<2048xi1>"
    text = f"""llvm.func @f(%p: !llvm.ptr, %m: {mask}, %x: {row}) -> {row} {{
      %y = llvm.intr.masked.load %p, %m, %x {{alignment = 4 : i32}} : (!llvm.ptr, {mask}, {row}) -> {row}
      llvm.return %y : {row}
    }}"""
    loaded = engine(text, "f", np.full(3, 7, np.float32), np.arange(2048) < 3, np.ones(2048, np.float32))
    assert loaded[:5].tolist() == [7, 7, 7, 1, 1]
