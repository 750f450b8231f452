"""The options that both printer passes take."""

from dataclasses import dataclass

from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir2vec.vocabulary import DEFAULT_WEIGHTS, Vocabulary, Weights


@dataclass(frozen=True)
class VocabularyOptions:
    vocab: str | None = None
    opc_weight: float | int = DEFAULT_WEIGHTS.opcodes
    type_weight: float | int = DEFAULT_WEIGHTS.types
    arg_weight: float | int = DEFAULT_WEIGHTS.arguments
    untrained: bool = False

    def vocabulary(self) -> Vocabulary:
        weights = Weights(self.opc_weight, self.type_weight, self.arg_weight)
        if self.vocab is None:
            return Vocabulary.untrained(weights) if self.untrained else Vocabulary.default(weights)
        if self.untrained:
            raise LocatedError("give only one of the options 'vocab' and 'untrained'")
        return Vocabulary.load(self.vocab, weights)
