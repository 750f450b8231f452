"""What stock xDSL sees of this package: its passes, the `vec` frontend and a canonicalization pattern."""

from functools import partial
from importlib import import_module

from xdsl.universe import XDSL_UNIVERSE, Universe

from vecdialect.passes import pass_class, pass_flags

# Every run of xdsl-opt loads this, so it imports none of what it lists.
UNIVERSE = Universe(
    all_passes={
        f"vector-{flag}" if flag in XDSL_UNIVERSE.all_passes else flag: partial(pass_class, flag)
        for flag in pass_flags()
    },
    all_frontends={"vec": lambda: import_module(f"{__name__}.frontend").VecFrontend},
)
