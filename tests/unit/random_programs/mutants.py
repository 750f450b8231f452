"""Near misses of the rules' own tests: a test's function with a few numbers, words or operands changed.

A test stands right at a rule's conditions, so its neighbours probe them, and they reach every rule.
"""

import random
import re
from functools import cache
from pathlib import Path

from vecdialect import LocatedError, parse, to_text
from vecdialect.ir.internals import walk

TESTS = Path(__file__).parents[2] / "mlir"

_FAMILIES = [
    "true false",
    "<add> <mul> <maxsi> <minui> <xor> <and> <or>",
    "<add> <mul> <maxnumf> <minimumf>",
    "addi subi muli andi ori xori minsi maxsi minui maxui shli shrsi shrui",
    "divsi divui remsi remui ceildivsi ceildivui floordivsi",
    "addf subf mulf divf minimumf maximumf minnumf maxnumf",
    "extsi extui",
    "index_cast index_castui",
    "sitofp uitofp",
    "eq ne slt sle sgt sge ult ule ugt uge",
    "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno",
    "nsw nuw none",
    "nnan nsz contract reassoc ninf none",
    "d0 d1 d2 0",
]
_ELEMENTS = [("i1", "i8", "i16", "i32", "i64"), ("f16", "bf16", "f32", "f64")]
_NUMBER = r"(?<![\w%#.^@])-?\d+(?![\w.])"
_SIZE = r"(?<=[<x])\d+(?=x)"


def _replace_one(rng, text, pattern, new):
    found = list(re.finditer(pattern, text))
    if not found:
        return text
    match = rng.choice(found)
    return text[: match.start()] + new(match) + text[match.end() :]


def _number(rng, text):
    def near(match):
        return str(rng.choice((int(match[0]) + 1, int(match[0]) - 1, 0, 1, -1, 2, -int(match[0]))))

    return _replace_one(rng, text, _NUMBER, near)


def _float(rng, text):
    return _replace_one(
        rng, text, r"-?\d\.\d+e[+-]\d+", lambda _: rng.choice(("0.0", "-0.0", "1.0", "-1.0", "0.1"))
    )


def _word(rng, text):
    patterns = {rf"(?<!\w)({family.replace(' ', '|')})(?!\w)": family.split() for family in _FAMILIES}
    present = [pattern for pattern in patterns if re.search(pattern, text)]
    pattern = rng.choice(present or list(patterns))
    return _replace_one(rng, text, pattern, lambda _: rng.choice(patterns[pattern]))


def _operand(rng, text):
    names = re.findall(r"%\w+", text) or [""]
    return _replace_one(rng, text, r"(?<!  )%\w+(?!:| =)", lambda _: rng.choice(names))


def _swap(rng, text):
    return _replace_one(rng, text, r"([%\w]+), ([%\w]+)", lambda match: f"{match[2]}, {match[1]}")


def _size(rng, text):
    """Changes one size wherever it stands: to another that is there, to a scalable or to a dynamic one."""
    sizes = re.findall(_SIZE, text) or ["1"]
    old = rng.choice(sizes)
    new = rng.choice(
        (rng.choice(sizes), rng.choice(sizes), "1", f"[{old}]", f"[{old}]", str(int(old) + 1), "?")
    )
    kinds = (
        "vector"
        if "[" in new
        else "tensor|memref"
        if new == "?"
        else rng.choice(("vector", "tensor", r"\w+"))
    )
    text = re.sub(rf"(?:{kinds})<[^>]*", lambda type: re.sub(rf"(?<=[<x]){old}(?=x)", new, type[0]), text)
    return re.sub(rf"(?<=[\[ ]){old}(?=[],])", new, text) if new.isdigit() and rng.random() < 0.5 else text


def _element(rng, text):
    family = rng.choice(_ELEMENTS)
    return re.sub(rf"(?<![a-wyz]){rng.choice(family[1:])}\b", rng.choice(family), text)


MUTATIONS = (
    _number,
    _number,
    _number,
    _float,
    _word,
    _word,
    _operand,
    _operand,
    _swap,
    _size,
    _size,
    _element,
)


def _valid(text):
    try:
        return parse(text, allow_unregistered=True)
    except LocatedError:
        return None


@cache
def originals():
    """Each small function of the tests of rules and passes, with the declarations and globals beside it."""
    texts = []
    for path in sorted([*TESTS.glob("rules/**/*.mlir"), *TESTS.glob("passes/**/*.mlir")]):
        for module in filter(None, map(_valid, path.read_text().split("\n// -----"))):
            ops = {op: to_text(op, local_scope=True) for op in module.ops}
            symbols = {f"@{op.properties['sym_name'].data}": op for op in ops if "sym_name" in op.properties}
            for op, text in ops.items():
                if op.name == "func.func" and 2 < len(list(walk(op))) < 60:
                    named = dict.fromkeys(
                        symbols[name] for name in re.findall(r"@\w+", text) if name in symbols
                    )
                    texts.append("".join(ops[symbol] for symbol in named))
    return texts


def mutant(seed):
    """Valid text, though it may have undefined behaviour."""
    rng = random.Random(seed)
    return changed(rng, originals()[seed % len(originals())], rng.choice((1, 1, 2, 3)))


def changed(rng, text, changes):
    for _ in range(12):
        other = rng.choice(MUTATIONS)(rng, text)
        if changes and other != text and _valid(other):
            text, changes = other, changes - 1
    return text
