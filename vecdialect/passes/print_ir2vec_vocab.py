from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.ir2vec.options import VocabularyOptions
from vecdialect.ir2vec.report import vocabulary_lines
from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class PrintIR2VecVocabPass(VocabularyOptions, Pass):
    """Print the IR2Vec vocabulary, scaled by its weights."""

    name = "print-ir2vec-vocab"

    def run(self, root: Operation, environment: Environment) -> None:
        for line in vocabulary_lines(self.vocabulary(), root):
            print(line)
