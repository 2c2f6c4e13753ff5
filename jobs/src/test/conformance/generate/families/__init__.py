"""The families of cases; each is a list of sections and becomes one file."""

from . import (
    arithmetic,
    comparison,
    decomposition,
    everyday,
    histogram,
    indexing,
    layout,
    loss,
    reduction,
    sampling,
    solver,
    special,
)

FAMILIES = {
    "arithmetic": arithmetic.SECTIONS,
    "comparison": comparison.SECTIONS,
    "decomposition": decomposition.SECTIONS,
    "everyday": everyday.SECTIONS,
    "histogram": histogram.SECTIONS,
    "indexing": indexing.SECTIONS,
    "layout": layout.SECTIONS,
    "loss": loss.SECTIONS,
    "reduction": reduction.SECTIONS,
    "sampling": sampling.SECTIONS,
    "solver": solver.SECTIONS,
    "special": special.SECTIONS,
}
