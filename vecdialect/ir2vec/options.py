"""The options that both printer passes take."""

from dataclasses import dataclass

from vecdialect.ir2vec.vocabulary import DEFAULT_WEIGHTS, Vocabulary, Weights


@dataclass(frozen=True)
class VocabularyOptions:
    vocab: str | None = None
    opc_weight: float | int = DEFAULT_WEIGHTS.opcodes
    type_weight: float | int = DEFAULT_WEIGHTS.types
    arg_weight: float | int = DEFAULT_WEIGHTS.arguments

    def vocabulary(self) -> Vocabulary:
        weights = Weights(self.opc_weight, self.type_weight, self.arg_weight)
        return Vocabulary.untrained(weights) if self.vocab is None else Vocabulary.load(self.vocab, weights)
