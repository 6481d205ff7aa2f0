// Diagonals and bands of matrices. Diagonal d holds the elements with column - row = d.
#include <algorithm>

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

// The diagonals from `lowest` to `highest` of a matrix. In packed form each is a row, the highest
// first, padded to the length of the longest.
struct Band {
  int64_t lowest = 0;
  int64_t highest = 0;
  int64_t rows = 0;
  int64_t columns = 0;

  int64_t count() const { return highest - lowest + 1; }
  int64_t longest() const {
    return std::min(rows + std::min<int64_t>(highest, 0), columns - std::max<int64_t>(lowest, 0));
  }
  // A lone diagonal is packed as a vector.
  int64_t packed_rank() const { return count() == 1 ? 1 : 2; }
  Shape packed_shape() const { return dims_from({count(), longest()}, 2 - packed_rank()); }
};

// The first versions of the ops have no such input, and take the main diagonal.
Band diagonals_input(Op& op, int index) {
  if (index == op.input_count()) {
    return {};
  }
  const Value k = op.input(index);
  require(k.rank() <= 1 && (k.size() == 1 || k.size() == 2),
          "k must be one or two numbers, but has shape ", k.shape());
  const std::vector<int64_t> bounds = op.integers(index);
  require(bounds.front() <= bounds.back(), "k must not decrease, but is ", bounds);
  return {.lowest = bounds.front(), .highest = bounds.back()};
}

Band band_in(Band band, const Value& matrices) {
  require_rank_at_least(matrices, "the input", 2);
  band.rows = matrices.dim(-2);
  band.columns = matrices.dim(-1);
  for (const int64_t diagonal : {band.lowest, band.highest}) {
    require(diagonal == 0 || (diagonal > -band.rows && diagonal < band.columns), "diagonal ",
            diagonal, " is outside shape ", matrices.shape());
  }
  return band;
}

Value diagonal_length(const Band& band, const Value& diagonal) {
  return minimum(static_cast<double>(band.rows) + minimum(diagonal, 0),
                 static_cast<double>(band.columns) - maximum(diagonal, 0));
}

// Where each diagonal starts in its packed row. `align` names the side for the diagonals above the
// main one, and then for those below.
Value packed_start(const Op& op, const Band& band, const Value& diagonal) {
  const std::string align =
      op.has_attribute("align") ? op.attribute<std::string>("align") : "LEFT_LEFT";
  Value start = static_cast<double>(band.longest()) - diagonal_length(band, diagonal);
  if (align.starts_with("LEFT")) {
    start = select(diagonal >= 0, 0, start);
  }
  if (align.ends_with("LEFT")) {
    start = select(diagonal <= 0, 0, start);
  }
  return start;
}

Value padding_input(const Op& op, int index) {
  return index < op.input_count() ? scalar_input(op, index, "padding_value")
                                  : scalar_like(op.input(0), 0);
}

int64_t size_input(Op& op, int index, std::string_view name) {
  if (index >= op.input_count()) {
    return -1;
  }
  require_rank(op.input(index), name, 0);
  return op.integer(index);
}

// Picks by offsets into the axes of `x` that follow `batch`.
Value gather_per_matrix(const Value& x, const Shape& batch, const Value& offsets) {
  const int64_t size = element_count(dims_from(x.shape(), std::ssize(batch)));
  return gather(reshape(x, joined({batch, {size}})), offsets, std::ssize(batch));
}

Value diagonal_part(Op& op) {
  const Value x = op.input(0);
  const Band band = band_in(diagonals_input(op, 1), x);
  const Shape packed = {band.count(), band.longest()};
  const Value diagonal = static_cast<double>(band.highest) - coordinate(op.graph(), packed, 0);
  const Value along = coordinate(op.graph(), packed, 1) - packed_start(op, band, diagonal);
  const Value row = along - minimum(diagonal, 0);
  const Value offset = row * static_cast<double>(band.columns) + row + diagonal;

  Value part = gather_per_matrix(x, batch_of(x), offset);
  const Value padding = padding_input(op, 2);
  if (band.count() > 1) {
    part = select((along >= 0) & (along < diagonal_length(band, diagonal)), part, padding);
  }
  return reshape(part, joined({batch_of(x), band.packed_shape()}));
}

Value with_diagonals(const Op& op, const Value& base, const Value& packed, const Band& band) {
  require_shape(packed, "the diagonals", joined({batch_of(base), band.packed_shape()}));
  const Value row = coordinate(op.graph(), {band.rows, band.columns}, 0);
  const Value column = coordinate(op.graph(), {band.rows, band.columns}, 1);
  const Value diagonal = column - row;
  const Value packed_row = static_cast<double>(band.highest) - diagonal;
  const Value offset = packed_row * static_cast<double>(band.longest()) +
                       packed_start(op, band, diagonal) + minimum(row, column);
  const Value in_band = (packed_row >= 0) & (packed_row < static_cast<double>(band.count()));
  return select(in_band, gather_per_matrix(packed, batch_of(base), offset), base);
}

Value set_diagonals(Op& op) {
  return with_diagonals(op, op.input(0), op.input(1), band_in(diagonals_input(op, 2), op.input(0)));
}

// A size of -1 is the least that fits; if both are, the matrix is square.
Value matrix_from_diagonals(Op& op) {
  const Value packed = op.input(0);
  Band band = diagonals_input(op, 1);
  require_rank_at_least(packed, "the diagonals", band.packed_rank());
  const int64_t rows = size_input(op, 2, "num_rows");
  const int64_t columns = size_input(op, 3, "num_cols");
  const int64_t least_rows = packed.dim(-1) - std::min<int64_t>(band.highest, 0);
  const int64_t least_columns = packed.dim(-1) + std::max<int64_t>(band.lowest, 0);
  band.rows = rows == -1 ? least_rows : rows;
  band.columns = columns == -1 ? least_columns : columns;
  if (rows == -1 && columns == -1) {
    band.rows = band.columns = std::max(least_rows, least_columns);
  }
  require(band.rows >= least_rows && band.columns >= least_columns, "diagonals of shape ",
          packed.shape(), " do not fit ", band.rows, " rows and ", band.columns, " columns");

  const Shape batch = dims_before(packed.shape(), packed.rank() - band.packed_rank());
  const Value base = broadcast_to(padding_input(op, 4), joined({batch, {band.rows, band.columns}}));
  return with_diagonals(op, base, packed, band);
}

// A negative count keeps the whole triangle.
Value band_part(Op& op) {
  const Value x = op.input(0);
  require_rank_at_least(x, "the input", 2);
  require_rank(op.input(1), "num_lower", 0);
  require_rank(op.input(2), "num_upper", 0);
  const int64_t below = op.integer(1) < 0 ? x.dim(-2) : op.integer(1);
  const int64_t above = op.integer(2) < 0 ? x.dim(-1) : op.integer(2);
  require(below <= x.dim(-2) && above <= x.dim(-1), "the band is wider than shape ", x.shape());
  const Shape matrix = {x.dim(-2), x.dim(-1)};
  const Value diagonal = coordinate(op.graph(), matrix, 1) - coordinate(op.graph(), matrix, 0);
  const Value in_band =
      (diagonal >= static_cast<double>(-below)) & (diagonal <= static_cast<double>(above));
  return select(in_band, x, 0);
}

// The result has the shape of `x` twice over.
Value tensor_from_diagonal(Op& op) {
  const Value x = op.input(0);
  require_rank_at_least(x, "the diagonal", 1);
  const Value spaced = pad(flatten(x), {{.between = x.size()}}, scalar_like(x, 0));
  const Shape shape = joined({x.shape(), x.shape()});
  return x.size() == 0 ? full(op.graph(), 0, x.dtype(), shape) : reshape(spaced, shape);
}

Value tensor_diagonal(Op& op) {
  const Value x = op.input(0);
  const Shape half = dims_before(x.shape(), x.rank() / 2);
  require(x.rank() > 0 && x.shape() == joined({half, half}),
          "the input's shape must be some shape twice over, but is ", x.shape());
  const int64_t count = element_count(half);
  return reshape(slice_axis(flatten(x), 0, {.count = count, .step = count + 1}), half);
}

}  // namespace

void register_diagonal_ops(OpRegistry& ops) {
  const auto add = [&](const std::string& name, Lowering lower) -> OpSpec& {
    return ops.add(name, std::move(lower)).type("T", all_types());
  };
  for (const std::string prefix : {"", "Batch"}) {
    add(prefix + "MatrixDiagPart", diagonal_part);
    add(prefix + "MatrixSetDiag", set_diagonals);
    add(prefix + "MatrixDiag", matrix_from_diagonals);
  }
  add("MatrixBandPart", band_part).host({"num_lower", "num_upper"});
  ops.add("BatchMatrixBandPart", band_part).type("T", numbers()).host({"num_lower", "num_upper"});
  for (const std::string version : {"V2", "V3"}) {
    add("MatrixDiagPart" + version, diagonal_part).host({"k"});
    add("MatrixSetDiag" + version, set_diagonals).host({"k"});
    add("MatrixDiag" + version, matrix_from_diagonals).host({"k", "num_rows", "num_cols"});
  }
  const DTypes on_the_cpu_too = index_types() + DTypes{DType::float32, DType::float16};
  ops.add("Diag", tensor_from_diagonal).type("T", on_the_cpu_too);
  ops.add("DiagPart", tensor_diagonal).type("T", on_the_cpu_too);
}

}  // namespace tfdml
