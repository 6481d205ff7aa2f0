"""The table of ops: for each one its dtypes, sample calls and invalid calls."""

from op_table import (
    blocks,
    counting,
    edges,
    elementwise,
    images,
    indexing,
    movement,
    optimizers,
    ordering,
    pictures,
    products,
    random_numbers,
    reductions,
    spectra,
    state,
    volumes,
)

FAMILIES = (
    blocks,
    counting,
    elementwise,
    images,
    indexing,
    movement,
    optimizers,
    ordering,
    pictures,
    products,
    random_numbers,
    reductions,
    spectra,
    state,
    volumes,
)
ROWS = [edges.with_edges(row) for family in FAMILIES for row in family.ROWS] + edges.ROWS
ROWS += spectra.moving_rows(ROWS)
