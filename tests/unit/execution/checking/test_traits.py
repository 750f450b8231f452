"""What ops declare for the checker fits the ops."""

from vecdialect.definition.elementwise import FloatArithmetic
from vecdialect.definition.traits import Arithmetic, MovesData
from vecdialect.dialects.registry import load_dialect

DIALECTS = ("arith", "math", "memref", "tensor", "vector")
OPS = [kind for name in DIALECTS for kind in load_dialect(name).operations]


def test_a_payload_names_operands():
    movers = {kind: trait for kind in OPS if (trait := kind.get_trait(MovesData))}
    assert len(movers) > 25
    for kind, trait in movers.items():
        assert set(trait.payload) <= {field.name for field in kind.layout.operands.fields}, kind.name


def test_only_sign_operations_and_predicates_keep_the_bits_of_a_nan():
    """A class that sets `traits` replaces those of its base, so `Arithmetic` is easily lost."""
    exact = {k.name for k in OPS if issubclass(k, FloatArithmetic) and not k.has_trait(Arithmetic)}
    predicates = {"arith.cmpf", "math.isfinite", "math.isinf", "math.isnan", "math.isnormal"}
    assert exact == {"arith.negf", "math.absf", "math.copysign", *predicates}
