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
