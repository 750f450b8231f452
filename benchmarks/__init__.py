"""Speed and memory, as ratios from one run. `python -m benchmarks [NAME...]` runs them."""

import os

# These would hold OpenBLAS below its best kernels.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
