import numpy as np
import pytest

import vecdialect
from vecdialect.ir2vec import Vocabulary, train
from vecdialect.ir2vec.vocabulary import normalized

FLOATS, INTEGERS = ("addf", "subf", "mulf"), ("addi", "subi", "muli")
PROGRAMS = [
    f"func.func @f(%x: {type}) -> {type} {{ %y = arith.{name} %x, %x : {type}  return %y : {type} }}"
    for names, type in ((FLOATS, "vector<8xf32>"), (INTEGERS, "i32"))
    for name in names
]


def trained(programs=PROGRAMS, **options):
    return train(programs, **{"length": 8, "steps": 5, "progress": False} | options)


@pytest.mark.parametrize("seed", range(2))
def test_ops_that_are_used_alike_end_up_close(seed):
    opcodes = trained(steps=200, seed=seed).sections["Opcodes"]
    units = normalized(np.array([opcodes[f"arith.{name}"] for name in FLOATS + INTEGERS]))
    cosines = units @ units.T
    assert min(cosines[:3, :3].min(), cosines[3:, 3:].min()) > cosines[:3, 3:].max() + 0.3


def test_a_common_key_is_shorter_than_a_rare_one():
    opcodes = trained().sections["Opcodes"]
    assert 3 * np.linalg.norm(opcodes["func.return"]) < np.linalg.norm(opcodes["arith.addf"])


def test_the_seed_decides_and_the_order_of_modules_does_not():
    modules = map(vecdialect.parse, reversed(PROGRAMS))
    assert trained().to_json() == trained(modules).to_json() != trained(seed=1).to_json()


def test_its_file_gives_the_same_embeddings(tmp_path):
    vocabulary, path = trained(), tmp_path / "vocab.json"
    path.write_text(vocabulary.to_json())
    np.testing.assert_equal(Vocabulary.load(path).sections, vocabulary.sections)
    assert all(vecdialect.embed(program, path).missing_keys == [] for program in PROGRAMS)


@pytest.mark.parametrize("length", [1, 100])
def test_one_op_is_enough(length):
    vector = trained("func.func @f() { return }", length=length).lookup("Opcodes", "func.return")
    assert vector.shape == (length,)
    assert 0 < np.linalg.norm(vector) < np.inf


def test_progress_goes_to_standard_error(capsys):
    train(PROGRAMS, length=8, steps=30)
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 11)
    assert err.splitlines()[-1].startswith("step 30 of 30: loss ")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"programs": []}, "nothing to train on"),
        ({"programs": ["func.func private @f()"]}, "nothing to train on"),
        ({"length": 0}, "length must be from 1 to 1024"),
        ({"length": 10**9}, "length must be from 1 to 1024"),
        ({"steps": 0}, "at least one step"),
        ({"seed": -1}, "a seed of 0 or more"),
    ],
)
def test_bad_arguments_are_refused(options, cause):
    with pytest.raises(vecdialect.LocatedError, match=cause):
        trained(**options)
