import json

import numpy as np
import pytest

import vecdialect
from vecdialect.ir2vec import Vocabulary, Weights
from vecdialect.ir2vec.vocabulary import normalized

# Each key has an axis of its own, so a vector counts the keys that went into it.
KEYS = {
    "Opcodes": ["arith.constant", "vector.load", "vector.extract", "scf.if", "scf.yield", "func.return"],
    "Types": ["VectorTy", "FloatTy", "IntegerTy", "VoidTy"],
    "Arguments": ["Variable", "Constant", "Pointer"],
}
AXES = [key for keys in KEYS.values() for key in keys]
COUNTING = {
    section: {key: [int(key == axis) for axis in AXES] for key in keys} for section, keys in KEYS.items()
}

PROGRAM = """
func.func @f(%m: memref<8xf32>, %c: i1, %x: f32) -> f32 {
  %i = arith.constant 0 : index
  %v = vector.load %m[%i] : memref<8xf32>, vector<4xf32>
  %r = scf.if %c -> f32 {
    %e = vector.extract %v[1] : f32 from vector<4xf32>
    scf.yield %e : f32
  } else {
    scf.yield %x : f32
  }
  return %r : f32
^never:
  return %x : f32
}"""


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "vocab.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    return save


def counts(vector):
    return {key: count for key, count in zip(AXES, vector.tolist()) if count}


def cosine(one, other):
    return normalized(one) @ normalized(other)


def reduction(kind, lanes, element):
    return f"""func.func @f(%v: vector<{lanes}x{element}>) -> {element} {{
      %r = vector.reduction <{kind}>, %v : vector<{lanes}x{element}> into {element}
      return %r : {element}
    }}"""


def counted(saved, **options):
    return vecdialect.embed(
        vecdialect.parse(PROGRAM), Vocabulary.load(saved(COUNTING), Weights(1, 1, 1)), **options
    )


def test_an_op_sums_its_opcode_type_and_operands(saved):
    _, load, branch, *_, end = map(counts, counted(saved).op_vectors)
    assert load == {"vector.load": 1, "VectorTy": 1, "Pointer": 1, "Constant": 1}
    assert branch == {"scf.if": 1, "FloatTy": 1, "Variable": 1}
    assert end == {"func.return": 1, "VoidTy": 1, "Variable": 1}


def test_a_function_sums_nested_regions_but_no_unreachable_block(saved):
    found = counted(saved)
    assert counts(found["f"]) == counts(found.block_vectors[0]) == counts(found.op_vectors[:-1].sum(axis=0))
    assert counts(found["f"]).items() >= {"scf.yield": 2, "func.return": 1}.items()
    assert counts(found[found.blocks[1]]) == counts(found[found.ops[-1]])


def test_flow_aware_operands_count_as_their_defining_op(saved):
    extract = counts(counted(saved, kind="flow-aware").op_vectors[3])
    load = {"vector.load": 1, "VectorTy": 1, "Pointer": 1, "Constant": 1}
    assert extract == {"vector.extract": 1, "FloatTy": 1} | load


def test_sections_are_scaled_once(saved):
    vocabulary, module = Vocabulary.load(saved(COUNTING)), vecdialect.parse(PROGRAM)
    for _ in range(2):
        load = counts(vecdialect.embed(module, vocabulary).op_vectors[1])
        assert load == pytest.approx({"vector.load": 1, "VectorTy": 0.5, "Pointer": 0.2, "Constant": 0.2})


def test_missing_keys_count_as_zero_and_get_one_warning(saved):
    opcodes = {key: vector for key, vector in COUNTING["Opcodes"].items() if not key.startswith("scf")}
    with pytest.warns(UserWarning, match="count as zero: 'scf.if', 'scf.yield'$") as caught:
        found = vecdialect.embed(vecdialect.parse(PROGRAM), saved(COUNTING | {"Opcodes": opcodes}))
    assert len(caught) == 1
    assert counts(found.op_vectors[2]) == pytest.approx({"FloatTy": 0.5, "Variable": 0.2})


def test_the_untrained_vocabulary_is_the_same_everywhere():
    assert (Vocabulary.untrained().lookup("Opcodes", "vector.fma")[:3] * 2**15).tolist() == [
        -4239,
        -10477,
        -30660,
    ]
    assert vecdialect.embed(PROGRAM, Vocabulary.untrained()).function_vectors.shape == (1, 64)


def test_the_untrained_vocabulary_gives_the_default_embeddings_of_0_1():
    found = vecdialect.embed(PROGRAM, Vocabulary.untrained())
    assert found["f"][:3].tolist() == [0.8144531275970621, -1.9740966837430278, -3.0138549832126955]


def test_a_file_of_0_1_gives_the_same_numbers(saved):
    path = saved(b"""{
      "Opcodes": {"vector.broadcast": [1, 0], "func.return": [0, 1]},
      "Types": {"VectorTy": [2, 2], "VoidTy": [0, 0]},
      "Arguments": {"Variable": [0, 10]}
    }""")
    found = vecdialect.embed(
        """func.func @spread(%x: f32) -> vector<4xf32> {
          %v = vector.broadcast %x : f32 to vector<4xf32>
          return %v : vector<4xf32>
        }""",
        path,
    )
    assert found.op_vectors.tolist() == [[2, 3.0000000298023224], [0, 3.0000000298023224]]
    assert found.missing_keys == []


def test_optional_keys_count_with_the_weight_of_their_section(saved):
    path = saved(
        {
            "Opcodes": {"vector.reduction": [0, 0, 0], "func.return": [0, 0, 0]},
            "Types": {"FloatTy": [0, 0, 0], "VoidTy": [0, 0, 0], "f16": [1, 0, 0], "Lanes_4": [0, 1, 0]},
            "Arguments": {"Variable": [0, 0, 0], "KIND_add": [0, 0, 1]},
        }
    )
    found = vecdialect.embed(reduction("add", 3, "f16"), path)
    assert found.op_vectors[0].tolist() == pytest.approx([0.5, 0.5, 0.2])
    assert found.missing_keys == []


def test_by_default_addf_is_nearer_to_subf_than_to_transpose():
    add, subtract, transpose = (
        Vocabulary.default().lookup("Opcodes", name)
        for name in ("arith.addf", "arith.subf", "vector.transpose")
    )
    assert cosine(add, subtract) > cosine(add, transpose) + 0.2
    assert np.linalg.norm(add - subtract) < np.linalg.norm(add - transpose)


def test_by_default_kinds_lanes_and_elements_set_reductions_apart():
    small, similar, large = (
        vecdialect.embed(reduction(*each))["f"]
        for each in (("add", 4, "f16"), ("add", 8, "f16"), ("maximumf", 1024, "f64"))
    )
    assert cosine(small, large) < min(0.75, cosine(small, similar))


def test_by_default_an_unseen_op_has_a_vector_of_its_own_near_its_dialect():
    default = Vocabulary.default()
    one, other, sine, loop = (
        default.lookup("Opcodes", name) for name in ("math.new", "math.newer", "math.sin", "scf.for")
    )
    assert cosine(one, other) < 0.8
    assert cosine(one, sine) > cosine(one, loop)
    module = vecdialect.parse(
        'func.func @f() { %x = "new.op"() : () -> vector<9xi7> return }', allow_unregistered=True
    )
    assert vecdialect.embed(module).missing_keys == []


def test_a_module_without_functions_has_no_rows():
    assert vecdialect.embed(vecdialect.parse("")).op_vectors.shape == (0, 96)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encoding_and_spacing_change_nothing(saved, encoding):
    text = json.dumps(COUNTING, indent="\t").replace("\n", "\r\n")
    loaded, plain = Vocabulary.load(saved(text.encode(encoding))), Vocabulary.load(saved(COUNTING))
    np.testing.assert_equal(loaded.sections, plain.sections)


SMALL = {"Opcodes": {"a": [1, 2]}, "Types": {"b": [3, 4]}, "Arguments": {"c": [5, 6]}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"{", "it is not JSON"),
        (b"[" * 100_000, "it is nested too deeply"),
        ([], "expected a JSON object with the sections Opcodes, Types, Arguments"),
        ({"Opcodes": SMALL["Opcodes"]}, "section 'Types' is missing"),
        (SMALL | {"Types": {}}, "section 'Types' is empty"),
        (SMALL | {"Types": [1]}, "section 'Types' is not a JSON object"),
        (SMALL | {"Types": {"b": 3}}, "section 'Types': 'b' is not a list of numbers"),
        (SMALL | {"Types": {"b": [3, "4"]}}, "section 'Types': element 1 of 'b' is not a finite number"),
        (SMALL | {"Types": {"b": [True, 4]}}, "section 'Types': element 0 of 'b' is not a finite number"),
        (SMALL | {"Types": {"b": [3, np.nan]}}, "section 'Types': element 1 of 'b' is not a finite number"),
        (SMALL | {"Arguments": {"c": []}}, "section 'Arguments': 'c' has length zero"),
        (SMALL | {"Opcodes": {"a": [1, 2], "z": [1]}}, "section 'Opcodes': 'z' has length 1, but 'a'"),
        (SMALL | {"Types": {"b": [1]}}, "section 'Types': 'b' has length 1, but 'a' in section 'Opcodes'"),
        (b'{"Opcodes": {"a": [1], "a": [2]}}', "the key 'a' stands 2 times"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_vocabulary_is_refused(saved, content, cause):
    path = saved(content)
    with pytest.raises(vecdialect.LocatedError) as caught:
        Vocabulary.load(path)
    assert f"vocabulary '{path}': {cause}" in str(caught.value)
