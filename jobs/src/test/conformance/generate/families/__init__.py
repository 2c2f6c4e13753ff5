"""The families of cases; each is a list of sections and becomes one file."""

from . import (
    arithmetic,
    comparison,
    composed,
    contraction,
    decomposition,
    everyday,
    histogram,
    indexing,
    layout,
    loss,
    order,
    rearranging,
    reduction,
    sampling,
    solver,
    special,
)

FAMILIES = {
    "arithmetic": arithmetic.SECTIONS,
    "comparison": comparison.SECTIONS,
    "composed": composed.SECTIONS,
    "contraction": contraction.SECTIONS,
    "decomposition": decomposition.SECTIONS,
    "everyday": everyday.SECTIONS,
    "histogram": histogram.SECTIONS,
    "indexing": indexing.SECTIONS,
    "layout": layout.SECTIONS,
    "loss": loss.SECTIONS,
    "order": order.SECTIONS,
    "rearranging": rearranging.SECTIONS,
    "reduction": reduction.SECTIONS,
    "sampling": sampling.SECTIONS,
    "solver": solver.SECTIONS,
    "special": special.SECTIONS,
}
