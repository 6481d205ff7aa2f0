"""The table of ops: for each one its dtypes, sample calls and invalid calls."""

from op_table import elementwise, images, indexing, movement, products, reductions, state

ROWS = [
    row
    for family in (elementwise, reductions, products, images, movement, indexing, state)
    for row in family.ROWS
]
