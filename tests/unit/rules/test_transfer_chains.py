"""Crowded chains of transfers on one small tensor mean the same after canonicalization."""

import random

import numpy as np
import pytest

import vecdialect

SIZES = (3, 4, 4)
TENSOR = "tensor<3x4x4xi32>"
VSCALE = 2


class Chain:
    """Few shapes and places, so that transfers often meet. %i is 1 and %j is 2 when the function runs."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.lines, self.results, self.vectors, self.masks = [], {}, {}, {}
        self.tensors = ["%t"]
        self.places = [self.new_place() for _ in range(self.rng.randint(2, 6))]

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def index(self, number):
        base = self.rng.choice([None, None, None, "%i", "%j"])
        constant = self.emit(f"arith.constant {number - {None: 0, '%i': 1, '%j': 2}[base]} : index")
        return constant if base is None else self.emit(f"arith.addi {base}, {constant} : index")

    def new_place(self):
        """The start in each dimension, its value, and the lanes along some of the dimensions."""
        rng = self.rng
        reach = {
            axis: (rng.randint(1, 3), rng.random() < 0.1) for axis in rng.sample(range(3), rng.randint(1, 2))
        }
        starts = [rng.choice([0, 0, rng.randrange(size)]) for size in SIZES]
        return starts, [self.index(start) for start in starts], reach

    def value(self, known, dims, element, make):
        type = (
            f"vector<{''.join(f'[{size}]x' if scalable else f'{size}x' for size, scalable in dims)}{element}>"
        )
        if make and (type not in known or self.rng.random() < 0.4):
            known[type] = make(type)
        return known.get(type), type

    def new_vector(self, dims):
        def make(type):
            if any(scalable for _, scalable in dims):
                return self.emit(f"arith.constant dense<{-len(self.lines)}> : {type}")
            lanes = np.arange(np.prod([size for size, _ in dims])) + 100 * len(self.lines)
            return self.emit(
                f"arith.constant dense<{lanes.reshape([size for size, _ in dims]).tolist()}> : {type}"
            )

        return self.value(self.vectors, dims, "i32", make)

    def new_mask(self, dims):
        def make(type):
            return self.emit(
                f"vector.create_mask {', '.join(self.rng.choices(['%i', '%j'], k=len(dims)))} : {type}"
            )

        return self.value(self.masks, dims, "i1", make)

    def transfer(self, writes):
        rng = self.rng
        starts, indices, reach = rng.choice(self.places)
        reach = rng.choice(self.places)[2] if rng.random() < 0.2 else reach
        axes = rng.sample(list(reach), len(reach)) if rng.random() < 0.3 else list(reach)
        if not writes and rng.random() < 0.2:
            axes.insert(rng.randint(0, len(axes)), None)
        dims = [reach.get(axis, (2, False)) for axis in axes]
        fits = [
            axis is None or starts[axis] + size * (VSCALE if scalable else 1) <= SIZES[axis]
            for axis, (size, scalable) in zip(axes, dims)
        ]
        inside = ", ".join("true" if fit and rng.random() < 0.8 else "false" for fit in fits)
        picks = ", ".join("0" if axis is None else f"d{axis}" for axis in axes)
        attributes = f"{{in_bounds = [{inside}], permutation_map = affine_map<(d0, d1, d2) -> ({picks})>}}"
        masking = rng.choices(["none", "operand", "around"], [8, 1, 1])[0]
        mask, mask_type = self.new_mask([reach[axis] for axis in sorted(reach)])
        operand = f", {mask}" * (masking == "operand")
        source = self.tensors[-1] if rng.random() < 0.9 else rng.choice(self.tensors)
        vector, type = self.new_vector(dims)
        place = f"{source}[{', '.join(indices)}]"
        if writes:
            text = f"vector.transfer_write {vector}, {place}{operand} {attributes} : {type}, {TENSOR}"
        else:
            text = f"vector.transfer_read {place}, %pad{operand} {attributes} : {TENSOR}, {type}"
        if masking == "around":
            text = f"vector.mask {mask} {{ {text} }} : {mask_type} -> {TENSOR if writes else type}"
        name = self.emit(text)
        if writes:
            self.tensors.append(name)
        else:
            self.vectors[type], self.results[name] = name, type

    def text(self):
        share_of_writes = self.rng.choice([0.5, 0.9])
        for _ in range(self.rng.randint(4, 40)):
            self.transfer(self.rng.random() < share_of_writes)
        self.results |= {self.tensors[-1]: TENSOR, self.rng.choice(self.tensors): TENSOR, "%pad": "i32"}
        types = ", ".join(self.results.values())
        head = f"func.func @f(%t: {TENSOR}, %i: index, %j: index, %pad: i32) -> ({types}) {{"
        return "\n".join([head, *self.lines, f"return {', '.join(self.results)} : {types}", "}"])


def run(module):
    tensor = np.arange(np.prod(SIZES), dtype=np.int32).reshape(SIZES)
    return vecdialect.interpret(module, "f", tensor, 1, 2, 77, vscale=VSCALE)


@pytest.mark.parametrize("seed", range(60))
def test_meaning_is_kept(seed):
    text = Chain(seed).text()
    module = vecdialect.parse(text)
    before = run(module)
    vecdialect.canonicalize(module)
    for old, new in zip(before, run(module), strict=True):
        defined = ~np.ma.getmaskarray(old)
        assert not np.ma.getmaskarray(new)[defined].any(), text
        np.testing.assert_array_equal(np.asarray(new)[defined], np.asarray(old)[defined], text)
