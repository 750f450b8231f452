"""What stock xDSL sees of this package: its passes, the `vec` frontend and a canonicalization pattern."""

from functools import partial

from xdsl.passes import ModulePass
from xdsl.universe import XDSL_UNIVERSE, Universe
from xdsl.utils.frontend import Frontend

from vecdialect.passes import pass_flags

# Every run of xdsl-opt loads this module, so it imports what it lists only when that is asked for.


def _load_pass(flag: str) -> type[ModulePass]:
    from vecdialect.plugin.hosted import hosted_pass

    return hosted_pass(flag)


def _load_frontend() -> type[Frontend]:
    from vecdialect.plugin.hosted import VecFrontend

    return VecFrontend


UNIVERSE = Universe(
    all_passes={
        f"vector-{flag}" if flag in XDSL_UNIVERSE.all_passes else flag: partial(_load_pass, flag)
        for flag in pass_flags()
    },
    all_frontends={"vec": _load_frontend},
)
