"""Programs to time. They use only ops that stock xDSL reads, in shapes that seldom repeat."""

import random
from collections.abc import Iterator

OPS_PER_STEP = 16


def _step(rng: random.Random, k: int) -> str:
    """A windowed sum with a lane swap, in which some ops fold, one is dead and most stay."""
    width, element = rng.randrange(2, 48), rng.choice(["f32", "f64"])
    vector, memory, lane = f"vector<{width}x{element}>", f"memref<?x{element}>", rng.randrange(width)
    picks = [rng.randrange(2 * width) for _ in range(width)]
    return f"""
  %at{k} = arith.constant {rng.randrange(2, 9000)} : index
  %gain{k} = vector.broadcast %s{element} : {element} to {vector}
  %first{k} = vector.load %m{element}[%at{k}] : {memory}, {vector}
  %sum{k} = scf.for %j{k} = %from to %to step %at{k} iter_args(%so_far{k} = %first{k}) -> ({vector}) {{
    %item{k} = vector.load %m{element}[%j{k}] : {memory}, {vector}
    %more{k} = vector.fma %item{k}, %gain{k}, %so_far{k} : {vector}
    scf.yield %more{k} : {vector}
  }}
  %same{k} = vector.extract %gain{k}[{rng.randrange(width)}] : {element} from {vector}
  %set{k} = vector.insert %same{k}, %sum{k}[{lane}] : {element} into {vector}
  %pick{k} = vector.extract %set{k}[{rng.randrange(width)}] : {element} from {vector}
  %wide{k} = vector.broadcast %pick{k} : {element} to {vector}
  %swap{k} = vector.shuffle %set{k}, %first{k} {picks} : {vector}, {vector}
  %unused{k} = arith.subf %swap{k}, %first{k} : {vector}
  %scaled{k} = arith.mulf %swap{k}, %wide{k} : {vector}
  %out{k} = arith.addf %scaled{k}, %first{k} : {vector}
  vector.store %out{k}, %m{element}[%from] : {memory}, {vector}"""


def _functions(count: int, steps: int, rng: random.Random) -> Iterator[str]:
    arguments = "%mf32: memref<?xf32>, %mf64: memref<?xf64>, %sf32: f32, %sf64: f64, %from: index, %to: index"
    for number in range(count):
        body = "".join(_step(rng, k) for k in range(steps))
        yield f"func.func @f{number}({arguments}) {{{body}\n  func.return\n}}\n"


def kernels(functions: int, steps: int, seed: int = 0) -> str:
    return "".join(_functions(functions, steps, random.Random(seed)))


def calls(functions: int) -> str:
    """Each function calls the one before it."""
    bodies = ["func.func private @f0(f32) -> f32"] + [
        f"func.func @f{n}(%a: f32) -> f32 {{\n"
        f"  %r = func.call @f{n - 1}(%a) : (f32) -> f32\n  func.return %r : f32\n}}"
        for n in range(1, functions)
    ]
    return "\n".join(bodies)


_ELEMENTS = ("f16", "f32", "f32", "f64", "i8", "i16", "i32", "i64")
_FLOAT_OPS = ("addf", "subf", "mulf", "divf", "maximumf", "minnumf")
_INTEGER_OPS = ("addi", "subi", "muli", "andi", "xori", "maxsi", "minui")


def streaming_loop(rng: random.Random) -> str:
    """A loop over arrays, as a vectorizer leaves it: 2 to 12 steps on vectors of 4 to 256 lanes."""
    element, lanes = rng.choice(_ELEMENTS), 2 ** rng.randint(2, 8)
    vector, memory, floats = f"vector<{lanes}x{element}>", f"memref<4096x{element}>", element[0] == "f"
    lines, last = [f"%v0 = vector.load %in0[%i] : {memory}, {vector}"], rng.randint(2, 12)
    for k in range(1, last + 1):
        x, y, earlier = f"%v{k - 1}", f"%y{k}", f"%v{rng.randrange(k)}"
        kind = rng.choice(("add", "mul", "maximumf" if floats else "maxsi"))
        compare = f"cmpf {rng.choice(('olt', 'oge'))}" if floats else f"cmpi {rng.choice(('slt', 'uge'))}"
        load = f"{y} = vector.load %in{k % 4}[%i] : {memory}, {vector}"
        splat = f"{y} = vector.broadcast %s{k} : {element} to {vector}"
        scalar = f"%s{k} = memref.load %in{k % 4}[%i] : {memory}"
        reduction = f"%s{k} = vector.reduction <{kind}>, {x} : {vector} into {element}"
        reversal = f"{y} = vector.shuffle {earlier}, {earlier} {[*range(lanes)][::-1]} : {vector}, {vector}"
        operands = [load], [scalar, splat], [reduction, splat], [reversal]
        arithmetic = f"%v{k} = arith.{rng.choice(_FLOAT_OPS if floats else _INTEGER_OPS)} {x}, {y} : {vector}"
        mask = f"%m{k} = arith.{compare}, {x}, {y} : {vector}"
        select = f"%v{k} = arith.select %m{k}, {x}, {earlier if k > 1 else y} : vector<{lanes}xi1>, {vector}"
        lines += rng.choices(operands, (5, 2, 1, 1))[0]
        lines += [mask, select] if rng.random() < 0.15 else [arithmetic]
    body = "\n    ".join(lines)
    return f"""func.func @f({"".join(f"%in{k}: {memory}, " for k in range(4))}%out: {memory}) {{
  %from = arith.constant 0 : index
  %to = arith.constant 4096 : index
  %step = arith.constant {lanes} : index
  scf.for %i = %from to %to step %step {{
    {body}
    vector.store %v{last}, %out[%i] : {memory}, {vector}
  }}
  func.return
}}"""
