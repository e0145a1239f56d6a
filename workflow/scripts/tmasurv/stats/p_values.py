"""How a p-value is printed, in figures, tables and sentences alike."""

import math

SMALLEST = 0.001


def p_value(p: float) -> str:
    return f"< {SMALLEST}" if p < SMALLEST else f"{p:.3f}"


def p_text(p: float) -> str:
    if math.isnan(p):
        return "p not defined"
    return f"p {p_value(p)}" if p < SMALLEST else f"p = {p_value(p)}"
