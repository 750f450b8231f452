"""What stock xDSL sees of this package: its passes, the `vec` frontend and a canonicalization pattern."""

from importlib import import_module
from typing import Any

from xdsl.universe import XDSL_UNIVERSE, Universe

from vecdialect.passes import pass_flags


def _hosted() -> Any:
    """Every run of xdsl-opt loads this module, so it imports none of what it lists."""
    return import_module(f"{__name__}.hosted")


UNIVERSE = Universe(
    all_passes={
        f"vector-{flag}" if flag in XDSL_UNIVERSE.all_passes else flag: lambda flag=flag: (
            _hosted().hosted_pass(flag)
        )
        for flag in pass_flags()
    },
    all_frontends={"vec": lambda: _hosted().VecFrontend},
)
