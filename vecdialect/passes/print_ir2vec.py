from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.ir.diagnostics import Diagnostic
from vecdialect.ir2vec.embedder import Kind, embed_quietly
from vecdialect.ir2vec.options import VocabularyOptions
from vecdialect.ir2vec.report import embedding_lines
from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class PrintIR2VecPass(VocabularyOptions, Pass):
    """Print the IR2Vec embeddings of each function, block and op."""

    name = "print-ir2vec"

    kind: Kind = "symbolic"

    def run(self, root: Operation, environment: Environment) -> None:
        embeddings = embed_quietly(root, self.vocabulary(), self.kind)
        if embeddings.warning is not None:
            environment.report(Diagnostic("warning", embeddings.warning))
        for line in embedding_lines(embeddings):
            print(line)
