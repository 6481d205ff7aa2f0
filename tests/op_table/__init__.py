"""The table of ops: for each one its dtypes, sample calls and invalid calls."""

from op_table import (
    counting,
    edges,
    elementwise,
    images,
    indexing,
    movement,
    optimizers,
    products,
    random_numbers,
    reductions,
    state,
)

FAMILIES = (
    counting,
    elementwise,
    images,
    indexing,
    movement,
    optimizers,
    products,
    random_numbers,
    reductions,
    state,
)
ROWS = [edges.with_edges(row) for family in FAMILIES for row in family.ROWS] + edges.ROWS
