"""Writes `vecdialect/lowering/elementary/coefficients.py`. It needs `pip install mpmath`.

Each polynomial is the minimax one of the least degree that meets its tolerance, by the Remez algorithm.
"""

import subprocess
import sys
from collections.abc import Callable
from itertools import count, groupby
from pathlib import Path
from typing import NamedTuple

from mpmath import mp, mpf

OUTPUT = Path(__file__).parents[1] / "vecdialect/lowering/elementary/coefficients.py"
POINTS = 400
mp.prec = 256


class Fit(NamedTuple):
    law: str
    interval: tuple[float, float]
    target: Callable[[mpf], mpf]
    weight: Callable[[mpf], mpf]
    """Turns an error of the polynomial into a relative error of the function."""
    tolerance: float = 0.3
    """In units of 2^-precision."""
    precisions: tuple[int, ...] = (24, 53)


def odd(name: str, function: Callable[[mpf], mpf], limit: float) -> Fit:
    return Fit(
        f"{name}(x) = x + x³ P(x²) for |x| ≤ {limit}",
        (0, limit**2),
        lambda t: (function(mp.sqrt(t)) / mp.sqrt(t) - 1) / t,
        lambda t: t * mp.sqrt(t) / function(mp.sqrt(t)),
    )


def fits(precision: int) -> dict[str, Fit]:
    unit = mpf(2) ** -precision
    erf_is_one, erfc_is_zero = (4, 10.5) if precision == 24 else (6, 27.5)

    def root_of_erfc(t: mpf) -> mpf:
        return mp.root(mp.erfc(t + 1), 4)

    def scaled_erfc(u: mpf) -> mpf:
        x = 3 * u / (1 - u)
        return mp.erfc(x) * mp.exp(x * x) * (1 + 2 * x)

    return {
        "EXP": Fit(
            "exp(x) = 1 + x + x² P(x) for |x| ≤ 0.348",
            (-0.348, 0.348),
            lambda x: (mp.expm1(x) - x) / x**2,
            lambda x: x**2 / abs(mp.expm1(x)),
        ),
        "QUICK_EXP": Fit(
            "exp(x) = 1 + x P(x) for |x| ≤ 0.3466",
            (-0.3466, 0.3466),
            lambda x: mp.expm1(x) / x,
            lambda x: abs(x) / mp.exp(x),
            1.6 if precision == 24 else 0.3,
        ),
        "SINH": odd("sinh", mp.sinh, 1),
        "TANH": odd("tanh", mp.tanh, 0.174)._replace(tolerance=1, precisions=(24,)),
        "LOG": Fit(
            "2 atanh(x) = 2x + x³ P(x²) for |x| ≤ 0.172",
            (0, 0.172**2),
            lambda t: 2 * (mp.atanh(mp.sqrt(t)) / mp.sqrt(t) - 1) / t,
            lambda t: t / 2,
        ),
        "LONG_ATANH": Fit(
            "atanh(x) = x + x³/3 + x⁵ P(x²) for |x| ≤ 0.172, to ten bits more than the type has",
            (0, 0.172**2),
            lambda t: (mp.atanh(mp.sqrt(t)) / mp.sqrt(t) - 1 - t / 3) / t**2,
            lambda t: 1024 * t**2,
        ),
        "SIN": odd("sin", mp.sin, 0.8),
        "COS": Fit(
            "cos(x) = 1 + x² P(x²) for |x| ≤ 0.8",
            (0, 0.8**2),
            lambda t: (mp.cos(mp.sqrt(t)) - 1) / t,
            lambda t: t / mp.cos(mp.sqrt(t)),
        ),
        "TAN": odd("tan", mp.tan, 0.787),
        "ASIN": odd("asin", mp.asin, 0.5),
        "ATAN": odd("atan", mp.atan, 1),
        "ERF": Fit(
            "erf(x) = x + x P(x²) for |x| ≤ 1",
            (0, 1),
            lambda t: mp.erf(mp.sqrt(t)) / mp.sqrt(t) - 1,
            lambda t: mp.sqrt(t) / mp.erf(mp.sqrt(t)),
            0.8,
        ),
        "ERF_TAIL": Fit(
            f"erf(x) = 1 - P(x - 1)⁴ for 1 ≤ x ≤ {erf_is_one}",
            (0, erf_is_one - 1),
            root_of_erfc,
            lambda t: 4 * (root_of_erfc(t) ** 4 + unit) ** 0.75,
            0.6,
        ),
        "ERFC": Fit(
            f"erfc(x) = exp(-x²) (1 + u P(u - 1/2)) / (1 + 2x), u = x / (x + 3), for 0 ≤ x ≤ {erfc_is_zero}",
            (-0.5, erfc_is_zero / (erfc_is_zero + 3) - 0.5),
            lambda t: (scaled_erfc(t + 0.5) - 1) / (t + 0.5),
            lambda t: (t + 0.5) / scaled_erfc(t + 0.5),
        ),
        "CBRT": Fit(
            "cbrt(x) = P(x) for 0.35 ≤ x ≤ 2.83, to nine bits",
            (0.35, 2.83),
            mp.cbrt,
            lambda x: 512 * unit / mp.cbrt(x),
            1,
        ),
    }


def minimax(samples: list[tuple[mpf, mpf, mpf]], terms: int) -> tuple[list[mpf], mpf]:
    """The coefficients, lowest first, and the greatest error. A sample is a point, a target and a weight."""
    reference = [samples[(2 * i + 1) * len(samples) // (2 * terms + 2)] for i in range(terms + 1)]
    while True:
        rows = [[*(x**k for k in range(terms)), (-1) ** i / w] for i, (x, _, w) in enumerate(reference)]
        *coefficients, level = mp.lu_solve(rows, [y for _, y, _ in reference])
        errors = [(w * (mp.polyval(coefficients[::-1], x) - y), (x, y, w)) for x, y, w in samples]
        runs = groupby(errors, lambda error: error[0] > 0)
        peaks = [max((abs(error), sample) for error, sample in run) for _, run in runs]
        if max(peaks)[0] < 1.001 * abs(level):
            return coefficients, max(peaks)[0]
        while len(peaks) > terms + 1:
            peaks.pop(0 if peaks[0] < peaks[-1] else -1)
        reference = [sample for _, sample in peaks]


def fitted(fit: Fit, precision: int) -> tuple[float, ...]:
    low, high = map(mpf, fit.interval)
    points = [low + (high - low) * mp.sinpi(mpf(2 * i + 1) / (4 * POINTS)) ** 2 for i in range(POINTS)]
    samples = [(x, fit.target(x), fit.weight(x)) for x in points]
    attempts = (minimax(samples, terms) for terms in count(2))
    best = next(found for found, error in attempts if error * 2**precision <= fit.tolerance)
    return tuple(float(mp.nstr(coefficient, 10 if precision == 24 else 20)) for coefficient in best)


def source() -> str:
    lines = [
        '"""Generated by tools/fit_polynomials.py. Coefficients are listed by precision, lowest first."""',
        "from fractions import Fraction",
        "Polynomial = dict[int, tuple[float, ...]]",
        "",
    ]
    for name, value in {"PI": mp.pi, "LN2": mp.ln2, "LN10": mp.ln10}.items():
        lines.append(f'{name} = Fraction("{mp.nstr(+value, 60)}")')
    for name, fit in fits(24).items():
        lines += ["", f"{name}: Polynomial = {{"]
        laws = [fits(precision)[name].law for precision in fit.precisions]
        for i, precision in enumerate(fit.precisions):
            lines += [f"    # {laws[i]}"] * (laws[i] not in laws[:i])
            numbers = fitted(fits(precision)[name], precision)
            rows = [", ".join(map(repr, numbers[at : at + 4])) for at in range(0, len(numbers), 4)]
            lines.append(f"    {precision}: (" + ",\n         ".join(rows) + "),")
        lines.append("}  # fmt: skip")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    OUTPUT.write_text(source(), encoding="utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", OUTPUT], check=True)
