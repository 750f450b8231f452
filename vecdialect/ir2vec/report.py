"""Embeddings and vocabularies as text, in the format of LLVM's printer passes."""

from collections.abc import Iterator

from xdsl.ir import Operation, Region

from vecdialect.ir.internals import blocks_in, walk
from vecdialect.ir.structure import name_of, symbol_name
from vecdialect.ir2vec.embedder import Embeddings
from vecdialect.ir2vec.keys import ARGUMENTS, TYPES
from vecdialect.ir2vec.vocabulary import SECTIONS, Vector, Vocabulary
from vecdialect.text.attribute_printer import printed_key
from vecdialect.text.module_printer import ModulePrinter
from vecdialect.text.names import Names


class _HeadPrinter(ModulePrinter):
    """Prints an op without the ops inside it."""

    def region(self, region: Region, **_: bool) -> str:
        return "{...}"


def _numbers(vector: Vector) -> str:
    return f" [{''.join([f' {number:.2f} ' for number in vector.tolist()])}]"


def embedding_lines(embeddings: Embeddings) -> Iterator[str]:
    for function in embeddings.functions:
        printer, ops = _HeadPrinter(Names(function, generic=False)), list(walk(function))
        yield f"IR2Vec embeddings for function {printed_key(symbol_name(function) or '')}:"
        yield f"Function vector: {_numbers(embeddings[function])}"
        yield "Basic block vectors:"
        for op in ops:
            for region in op.regions:
                for block in blocks_in(region):
                    place = "" if op is function else f" in {printed_key(name_of(op))}"
                    yield f"Basic block: {printer.successor(block)}{place}:"
                    yield _numbers(embeddings[block])
        yield "Instruction vectors:"
        for op in ops[1:]:
            text = " ".join(line.strip() for line in printer.op(op).splitlines())
            yield f"Instruction:   {text}{_numbers(embeddings[op])}"


def vocabulary_lines(vocabulary: Vocabulary, module: Operation) -> Iterator[str]:
    """The untrained vocabulary has every key, so of its opcodes only those in `module` are listed."""
    usual = sorted({name_of(op) for op in walk(module)}), TYPES, ARGUMENTS
    for section, keys in zip(SECTIONS, usual):
        for key in vocabulary.sections[section] or keys:
            if (vector := vocabulary.lookup(section, key)) is not None:
                yield f"Key: {printed_key(key)}: {_numbers(vector)}"
