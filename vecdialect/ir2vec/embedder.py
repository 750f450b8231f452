"""Sums a vocabulary's vectors into one for each op, block and function."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Literal, get_args

import numpy as np
from xdsl.ir import Block, Operation, Region

from vecdialect.dialects.registry import as_ir
from vecdialect.ir.dominance import reachable_blocks
from vecdialect.ir.internals import blocks_in, children_of, operands_of, ops_in, walk
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.structure import structure_of, symbol_name
from vecdialect.ir2vec.keys import Keys, functions_in, keys_of
from vecdialect.ir2vec.vocabulary import SECTIONS, Vector, Vocabulary

Kind = Literal["symbolic", "flow-aware"]


@dataclass(frozen=True)
class Embeddings:
    """Row `i` of each array belongs to item `i` of the list beside it."""

    functions: list[Operation]
    function_vectors: Vector
    blocks: list[Block]
    block_vectors: Vector
    ops: list[Operation]
    op_vectors: Vector
    missing_keys: list[str]
    """The keys that the vocabulary lacks. Each counted as zero."""

    def __getitem__(self, item: Operation | Block | str) -> Vector:
        """The vector of an op, a block, a function, or the first function of that name."""
        vectors, row = self._rows[item]
        return vectors[row]

    @cached_property
    def _rows(self) -> dict[Operation | Block | str | None, tuple[Vector, int]]:
        levels = (
            (self.ops, self.op_vectors),
            (self.blocks, self.block_vectors),
            (self.functions, self.function_vectors),
            ([symbol_name(function) for function in self.functions], self.function_vectors),
        )
        return {item: (vectors, row) for items, vectors in levels for row, item in [*enumerate(items)][::-1]}

    @property
    def warning(self) -> str | None:
        keys = ", ".join(map(repr, self.missing_keys))
        return f"these keys are not in the vocabulary and count as zero: {keys}" if keys else None


def embed(
    module: Operation | str,
    vocabulary: Vocabulary | str | PathLike[str] | None = None,
    *,
    kind: Kind = "symbolic",
) -> Embeddings:
    """The embeddings of every function in `module`, and of the blocks and ops inside them.

    Args:
        vocabulary: A vocabulary, or the JSON file that holds one. The default is the one that we ship.
        kind: With "flow-aware", an operand counts as the vector of the op that defines it.
    """
    if not isinstance(vocabulary, Vocabulary):
        vocabulary = Vocabulary.default() if vocabulary is None else Vocabulary.load(vocabulary)
    embeddings = embed_quietly(as_ir(module), vocabulary, kind)
    if embeddings.warning is not None:
        warnings.warn(embeddings.warning, stacklevel=2)
    return embeddings


def embed_quietly(module: Operation, vocabulary: Vocabulary, kind: Kind) -> Embeddings:
    """As `embed`, but leaves the warning about missing keys to the caller."""
    if kind not in get_args(Kind):
        raise ValueError(f"kind must be one of {get_args(Kind)}, not {kind!r}")
    # Flow-aware vectors can double with each op of a chain, and then overflow, as LLVM's do.
    with bulk_work(), np.errstate(over="ignore", invalid="ignore"):
        return _Embedder(vocabulary, flow_aware=kind == "flow-aware").run(list(functions_in(module)))


class _Embedder:
    def __init__(self, vocabulary: Vocabulary, *, flow_aware: bool) -> None:
        self._vocabulary = vocabulary
        self._flow_aware = flow_aware
        self._missing: set[str] = set()
        self._symbolic: dict[Keys, Vector] = {}
        """Few ops differ in their keys, so each set is summed once."""
        self._flows: dict[int, Vector] = {}
        """For flow-aware embeddings, the vector that stands in for an op's result."""
        self._ops: dict[Operation, Vector] = {}
        self._blocks: dict[Block, Vector] = {}

    def run(self, functions: list[Operation]) -> Embeddings:
        totals = [self._sum([self._region(body) for body in function.regions]) for function in functions]
        ops = [op for function in functions for child in children_of(function) for op in walk(child)]
        blocks = [
            block
            for function in functions
            for op in walk(function)
            for body in op.regions
            for block in blocks_in(body)
        ]
        return Embeddings(
            functions,
            self._stack(totals),
            blocks,
            self._stack([self._blocks[block] for block in blocks]),
            ops,
            self._stack([self._ops[op] for op in ops]),
            sorted(self._missing),
        )

    def _region(self, region: Region) -> Vector:
        """The sum of the reachable blocks. They go first, so that definitions come before their uses."""
        total = self._sum([self._block(block) for block in reachable_blocks(region)])
        for block in blocks_in(region):
            if block not in self._blocks:
                self._block(block)
        return total

    def _block(self, block: Block) -> Vector:
        parts: list[Vector] = []
        for op in ops_in(block):
            parts.append(self._op(op))
            if op.regions:
                parts += map(self._region, op.regions)
        total = self._blocks[block] = self._sum(parts)
        return total

    def _op(self, op: Operation) -> Vector:
        keys = keys_of(op, self._flows)
        vector = self._symbolic.get(keys)
        if vector is None:
            vector = self._symbolic[keys] = self._look_up(keys)
        if self._flow_aware:
            for value in operands_of(op):
                if (flow := self._flows.get(id(value))) is not None:
                    vector = vector + flow
            if not structure_of(type(op)).constant:
                for result in op.results:
                    self._flows[id(result)] = vector
        self._ops[op] = vector
        return vector

    def _look_up(self, keys: Keys) -> Vector:
        parts: list[Vector] = []
        for section, listed in zip(SECTIONS, ([keys.opcode], keys.types, keys.arguments)):
            for key in listed:
                if (vector := self._vocabulary.lookup(section, key)) is None:
                    self._missing.add(key)
                else:
                    parts.append(vector)
        for section, listed in ("Types", keys.sizes), ("Arguments", keys.attributes):
            for key in listed:
                if (vector := self._vocabulary.lookup_optional(section, key)) is not None:
                    parts.append(vector)
        return self._sum(parts)

    def _stack(self, vectors: list[Vector]) -> Vector:
        return np.array(vectors, np.float64).reshape(len(vectors), self._vocabulary.length)

    def _sum(self, vectors: list[Vector]) -> Vector:
        return vectors[0] if len(vectors) == 1 else self._stack(vectors).sum(axis=0)
