import math
import warnings

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vecdialect.ir.floats import FORMATS

DTYPES = {
    "f4E2M1FN": ml_dtypes.float4_e2m1fn,
    "f6E2M3FN": ml_dtypes.float6_e2m3fn,
    "f6E3M2FN": ml_dtypes.float6_e3m2fn,
    "f8E3M4": ml_dtypes.float8_e3m4,
    "f8E4M3": ml_dtypes.float8_e4m3,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E4M3FNUZ": ml_dtypes.float8_e4m3fnuz,
    "f8E4M3B11FNUZ": ml_dtypes.float8_e4m3b11fnuz,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "f8E5M2FNUZ": ml_dtypes.float8_e5m2fnuz,
    "f8E8M0FNU": ml_dtypes.float8_e8m0fnu,
}


@pytest.mark.parametrize("name", DTYPES)
def test_every_small_pattern_means_what_ml_dtypes_says(name):
    format = FORMATS[name]
    patterns = range(1 << format.width)
    values = [format.to_float(bits) for bits in patterns]
    with warnings.catch_warnings(action="ignore"):
        expected = np.array(patterns, np.uint8).view(DTYPES[name]).astype(np.float64)
    np.testing.assert_array_equal(values, expected)
    assert [format.from_float(value) for value in values] == list(patterns)
    assert [format.is_nan(bits) for bits in patterns] == list(np.isnan(expected))


@given(st.floats(allow_nan=False) | st.floats(-70000, 70000))
def test_rounding_to_f16_agrees_with_numpy(value):
    with np.errstate(over="ignore"):
        assert FORMATS["f16"].from_float(value) == np.float16(value).view(np.uint16)


@given(st.sampled_from(["f16", "bf16", "tf32", "f32", "f64"]), st.integers(0, 2**64 - 1), st.booleans())
def test_patterns_survive_a_python_float(name, noise, special):
    format = FORMATS[name]
    bits = noise % (1 << format.width) | special * format.from_float(math.inf)
    assert format.from_float(format.to_float(bits)) == bits


@pytest.mark.parametrize(
    ("name", "value", "bits"),
    [
        ("bf16", 1 + 2**-8, 0x3F80),
        ("bf16", 1 + 3 * 2**-8, 0x3F82),
        ("bf16", 1 + 2**-8 + 2**-40, 0x3F81),
        ("f32", 3.4028235e38, 0x7F7FFFFF),
        ("f32", -3.5e38, 0xFF800000),
        ("f8E4M3FNUZ", -0.0, 0),
        ("f80", -1.5, 0xBFFF_C000000000000000),
        ("f80", math.inf, 0x7FFF_8000000000000000),
        ("f128", 5e-324, (16383 - 1074) << 112),
    ],
)
def test_edges_of_rounding(name, value, bits):
    assert FORMATS[name].from_float(value) == bits
