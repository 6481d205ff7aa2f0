// Elementwise work on [outer, ROWS, COLUMNS] whose source is contiguous along the rows. A group
// takes a square of 32 x 32, so that both its loads and its stores use whole cache lines.
#define THREADS GROUP_THREADS

void run(uint group, uint thread) {
  uint2 rest_and_column = split(group, COLUMN_TILES);
  uint2 outer_and_row = split(rest_and_column.x, ROW_TILES);
  // 32 neighbouring threads take 8 rows of 16 columns.
  uint row = outer_and_row.y * 32 + thread / 64 * 8 + thread % 32 / 4;
  uint column = rest_and_column.y * 32 + thread / 32 % 2 * 16 + thread % 4 * 4;
  if (row < ROWS && column < COLUMNS) {
    uint first = (outer_and_row.x * ROWS + row) * COLUMNS + column;
    store(first, finish(first));
  }
}
