"""Long chains of updates: growth at ten times the length, and the time beside mlir-opt's."""

import random
import shutil
import tempfile
from collections.abc import Callable, Iterator
from math import isqrt
from pathlib import Path

from benchmarks.measure import command_cost, print_table, tool

LINKS = 5000

Chain = Callable[[int], Iterator[str]]

_SINKS = "%s: f32, %p: vector<2xf32>, %m: memref<f32>, %n: memref<vector<2xf32>>"


def _shuffled(count: int) -> list[int]:
    return random.Random(count).sample(range(count), count)


def _function(type: str, last: int, body: Iterator[str]) -> Iterator[str]:
    yield f"func.func @f(%v0: {type}, {_SINKS}) -> {type} {{"
    yield from body
    yield f"return %v{last} : {type}\n}}"


def _scalar_read(name: str, link: int | str, position: object, type: str) -> str:
    read = f"%{name} = vector.extract %v{link}[{position}] : f32 from {type}"
    return f"{read}\nmemref.store %{name}, %m[] : memref<f32>"


def constants(links: int) -> Iterator[str]:
    type = f"vector<{links}xi32>"
    yield f"func.func @f() -> {type} {{\n%v0 = arith.constant dense<7> : {type}"
    for k, lane in enumerate(_shuffled(links)):
        yield f"%c{k} = arith.constant {k} : i32"
        yield f"%v{k + 1} = vector.insert %c{k}, %v{k}[{lane}] : i32 into {type}"
    yield f"return %v{links} : {type}\n}}"


def extracts_after_2d_inserts(links: int) -> Iterator[str]:
    side = isqrt(links) + 2
    type = f"vector<{side}x{side}xf32>"
    places = ["{}, {}".format(*divmod(lane, side)) for lane in _shuffled(side * side)]

    def body() -> Iterator[str]:
        for k in range(links):
            yield f"%x{k} = memref.load %m[] : memref<f32>"
            yield f"%v{k + 1} = vector.insert %x{k}, %v{k}[{places[k]}] : f32 into {type}"
        for k in _shuffled(links):
            yield _scalar_read(f"r{k}", links, places[k], type)

    return _function(type, links, body())


def interleaved_reads(links: int) -> Iterator[str]:
    type, rng = f"vector<{2 * links}xf32>", random.Random(0)

    def body() -> Iterator[str]:
        for k, lane in enumerate(_shuffled(links)):
            yield f"%v{k + 1} = vector.insert %s, %v{k}[{lane}] : f32 into {type}"
            yield _scalar_read(f"r{k}", k + 1, rng.randrange(2 * links), type)

    return _function(type, links, body())


def forks(links: int) -> Iterator[str]:
    """Each link has a side branch, which is read first."""
    type = f"vector<{links + 2}xf32>"

    def body() -> Iterator[str]:
        for k in range(links):
            yield f"%vside{k} = vector.insert %s, %v{k}[{links}] : f32 into {type}"
            yield _scalar_read(f"r{k}", f"side{k}", links + 1, type)
            yield f"%v{k + 1} = vector.insert %s, %v{k}[{k}] : f32 into {type}"

    return _function(type, links, body())


def slices(links: int) -> Iterator[str]:
    type, part = f"vector<{2 * links}xf32>", "vector<2xf32>"

    def body() -> Iterator[str]:
        for k, at in enumerate(_shuffled(links)):
            where = f"{{offsets = [{2 * at}], strides = [1]}}"
            yield f"%v{k + 1} = vector.insert_strided_slice %p, %v{k} {where} : {part} into {type}"
        for k in range(links):
            where = f"{{offsets = [{2 * k}], sizes = [2], strides = [1]}}"
            yield f"%r{k} = vector.extract_strided_slice %v{links} {where} : {type} to {part}"
            yield f"memref.store %r{k}, %n[] : memref<{part}>"

    return _function(type, links, body())


def transfers_written_twice(links: int) -> Iterator[str]:
    """The second half of the writes overwrites the first, and each is followed by a read."""
    type, part, half = "tensor<?xf32>", "vector<2xf32>", links // 2

    def body() -> Iterator[str]:
        yield from (f"%c{k} = arith.constant {2 * k} : index" for k in range(half))
        order = _shuffled(half)
        for k, at in enumerate(order + order):
            dest, source = f"%v{k}[%c{at}]", f"%v{k + 1}[%c{order[k // 2]}]"
            yield f"%v{k + 1} = vector.transfer_write %p, {dest} {{in_bounds = [true]}} : {part}, {type}"
            yield f"%r{k} = vector.transfer_read {source}, %s {{in_bounds = [true]}} : {type}, {part}"
            yield f"memref.store %r{k}, %n[] : memref<{part}>"

    return _function(type, 2 * half, body())


def operands_of_one_op(links: int) -> Iterator[str]:
    """No chain: each operand folds, and each lane of the result is read."""
    type = f"vector<{links}xf32>"

    def body() -> Iterator[str]:
        yield "%one = arith.constant 1.0 : f32"
        for k in range(links):
            yield f"%x{k} = memref.load %m[] : memref<f32>\n%y{k} = arith.mulf %x{k}, %one : f32"
        yield f"%v1 = vector.from_elements {', '.join(f'%y{k}' for k in range(links))} : {type}"
        yield from (_scalar_read(f"r{k}", 1, k, type) for k in range(links))

    return _function(type, 1, body())


CHAINS: list[Chain] = [
    constants,
    extracts_after_2d_inserts,
    interleaved_reads,
    forks,
    slices,
    transfers_written_twice,
    operands_of_one_op,
]


def _row(chain: Chain, file: Path) -> list[object]:
    def seconds(links: int, *command: str) -> float:
        file.write_text("\n".join(chain(links)))
        return command_cost([*command, file], repeats=1).seconds

    ours = tool("vec-opt")
    short, long = (seconds(links, ours, "--canonicalize") for links in (LINKS // 10, LINKS))
    simplify = seconds(LINKS, ours, "--vector-simplify")
    mlir = shutil.which("mlir-opt-22")
    speed_up = seconds(LINKS, mlir, "--canonicalize", "--mlir-disable-threading") / long if mlir else "-"
    return [chain.__name__.replace("_", " "), long / short, simplify / long, speed_up]


def main() -> None:
    header = [f"Chain of {LINKS} links", "Time for 10x the links", "Simplify / canonicalize", "x mlir-opt"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, (_row(chain, Path(folder, "chain.mlir")) for chain in CHAINS))
