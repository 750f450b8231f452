"""IR2Vec: ops, blocks and functions as vectors of numbers."""

from vecdialect.ir2vec.embedder import Embeddings, Kind, embed
from vecdialect.ir2vec.training import train
from vecdialect.ir2vec.vocabulary import Vocabulary, Weights

__all__ = ["Embeddings", "Kind", "Vocabulary", "Weights", "embed", "train"]
