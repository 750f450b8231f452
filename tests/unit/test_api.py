import math
from pathlib import Path

import numpy as np
import pytest

import vecdialect
from vecdialect.ir2vec.vocabulary import Vocabulary, Weights

TEXT = """// A comment.
func.func @f(%s: f32) -> f32 {
  %v = vector.broadcast %s : f32 to vector<4xf32>
  %r = vector.extract %v[1] : f32 from vector<4xf32>
  return %r : f32
}
"""


@pytest.mark.parametrize("saved", [TEXT.replace("\n", "\r"), TEXT.replace("\n", "\r\n"), "\ufeff" + TEXT])
def test_how_text_was_saved_does_not_matter(saved):
    assert vecdialect.to_text(vecdialect.parse(saved)) == vecdialect.to_text(vecdialect.parse(TEXT))


def test_text_serves_for_a_module():
    assert "vector" not in vecdialect.to_text(vecdialect.canonicalize(TEXT))
    assert len(vecdialect.embed(TEXT).functions) == 1
    kept = vecdialect.canonicalize(TEXT, disable_patterns="extract_of_broadcast")
    assert "vector.extract" in vecdialect.to_text(kept)


@pytest.mark.parametrize("name", ["canonicalize", "embed", "jit"])
def test_anything_else_is_a_type_error(name):
    with pytest.raises(TypeError, match="MLIR text or a module"):
        getattr(vecdialect, name)(Path("a.mlir"))


def test_the_interpreter_refuses_an_overlap_that_a_copy_would_hide():
    text = "func.func @f(%a: memref<?xf32>, %b: memref<?xf32>) { return }"
    array = np.zeros(8, np.float32)
    assert vecdialect.interpret(text, "f", array[::2], array[1::2]) is None
    with pytest.raises(vecdialect.LocatedError, match="argument 0 overlaps argument 1"):
        vecdialect.interpret(text, "f", array[::2], array)


def test_a_vocabulary_needs_finite_weights_and_keys_that_can_be_printed(tmp_path):
    with pytest.raises(vecdialect.LocatedError, match="must be a finite number"):
        vecdialect.embed(TEXT, Vocabulary.untrained(Weights(math.nan)))
    (tmp_path / "v.json").write_text('{"Opcodes": {"\\ud800": [1]}}')
    with pytest.raises(vecdialect.LocatedError, match="is not valid Unicode"):
        Vocabulary.load(tmp_path / "v.json")
