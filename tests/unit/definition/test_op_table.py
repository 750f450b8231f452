import pytest

from vecdialect import ops
from vecdialect.definition.op_table import OpTable, modules_about


def test_annotations_may_be_strings():
    def entry(op: "ops.ShuffleOp | ops.StepOp", other: "NotImported"): ...  # noqa: F821

    table = OpTable("vecdialect.ir")
    table.add_for(entry, "found")
    assert [table.find(kind) for kind in (ops.ShuffleOp, ops.StepOp, ops.FMAOp)] == ["found", "found", None]


def test_an_annotation_that_is_no_op_class_is_refused():
    def entry(op: int): ...

    with pytest.raises(TypeError, match="parameter 'op' of 'entry' must be annotated with an op class"):
        OpTable("vecdialect.ir").add_for(entry, "found")


def test_a_subclass_has_the_modules_of_its_family():
    class Mine(ops.InterleaveOp): ...

    (module,) = modules_about(Mine, "vecdialect.semantics", families="vecdialect.semantics.vector")
    assert module.__name__ == "vecdialect.semantics.vector.shuffle"
