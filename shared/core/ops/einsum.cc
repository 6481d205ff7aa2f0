// Einstein summation of one or two operands, as sums, transposes and one batched product.
#include <algorithm>
#include <map>

#include "graph/products.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

constexpr std::string_view kEllipsis = "...";

// One label per axis. A letter is its character code; the axes under an ellipsis count up to -1.
using Labels = std::vector<int64_t>;
using Lengths = std::map<int64_t, int64_t>;

struct Term {
  Value value;
  Labels labels;
};

bool has(const Labels& labels, int64_t label) {
  return std::ranges::count(labels, label) > 0;
}

int64_t first_axis_of(const Labels& labels, int64_t label) {
  return std::ranges::find(labels, label) - labels.begin();
}

// The distinct labels that are also in `others`.
Labels among(const Labels& labels, const Labels& others) {
  Labels kept;
  for (const int64_t label : labels) {
    if (has(others, label) && !has(kept, label)) {
      kept.push_back(label);
    }
  }
  return kept;
}

Labels except(Labels labels, const Labels& others) {
  std::erase_if(labels, [&](int64_t label) { return has(others, label); });
  return labels;
}

Labels parse_labels(std::string_view text, int64_t ellipsis_rank) {
  Labels labels;
  const size_t ellipsis = text.find(kEllipsis);
  for (size_t at = 0; at < text.size(); ++at) {
    if (at == ellipsis) {
      for (int64_t label = -ellipsis_rank; label < 0; ++label) {
        labels.push_back(label);
      }
      at += kEllipsis.size() - 1;
    } else {
      require(text[at] != '.' && text[at] != ',', "'", text, "' is not a valid subscript");
      labels.push_back(static_cast<unsigned char>(text[at]));
    }
  }
  return labels;
}

Term parse_term(std::string_view text, const Value& value) {
  const int64_t letters = std::ssize(parse_labels(text, 0));
  Labels labels = parse_labels(text, value.rank() - letters);
  require(std::ssize(labels) == value.rank(), "subscript '", text, "' does not fit shape ",
          value.shape());
  return {value, std::move(labels)};
}

std::vector<Term> parse_terms(const Op& op, std::string_view text) {
  const size_t comma = text.find(',');
  const bool is_pair = comma != std::string_view::npos;
  require(op.input_count() == (is_pair ? 2 : 1), "'", text, "' does not fit ", op.input_count(),
          " inputs");
  if (!is_pair) {
    return {parse_term(text, op.input(0))};
  }
  return {parse_term(text.substr(0, comma), op.input(0)),
          parse_term(text.substr(comma + 1), op.input(1))};
}

// Only the axes under an ellipsis broadcast.
Lengths label_lengths(const std::vector<Term>& terms) {
  Lengths lengths;
  for (const Term& term : terms) {
    for (const int64_t axis : all_axes(term.value.rank())) {
      const int64_t label = term.labels[axis];
      const int64_t length = term.value.dim(axis);
      int64_t& known = lengths.try_emplace(label, length).first->second;
      require(label < 0 || known == length, "one label has the lengths ", known, " and ", length);
      known = broadcast_shapes({known}, {length}).front();
    }
  }
  return lengths;
}

Shape shape_of(const Labels& labels, const Lengths& lengths) {
  Shape shape;
  for (const int64_t label : labels) {
    require(lengths.contains(label), "the output has a label that no input has");
    shape.push_back(lengths.at(label));
  }
  return shape;
}

// Zeroes the elements whose positions differ along two axes with the same label.
Value diagonal_only(const Term& term) {
  Value x = term.value;
  for (const int64_t axis : all_axes(x.rank())) {
    const int64_t first = first_axis_of(term.labels, term.labels[axis]);
    if (first != axis) {
      const Value on_diagonal =
          equal(coordinate(x.graph(), x.shape(), first), coordinate(x.graph(), x.shape(), axis));
      x = select(on_diagonal, x, 0);
    }
  }
  return x;
}

// The term with one axis for each of the distinct labels in `order`, summed over all the rest.
Value arranged(const Term& term, const Labels& order) {
  Axes permutation;
  for (const int64_t label : order) {
    permutation.push_back(first_axis_of(term.labels, label));
  }
  const Axes summed = except(all_axes(term.value.rank()), permutation);
  const Value reduced = sum(diagonal_only(term), summed, true);
  const Value moved = transpose(reduced, joined({permutation, summed}));
  return reshape(moved, dims_before(moved.shape(), std::ssize(order)));
}

Term contract(const Term& a, const Term& b, const Labels& output, const Lengths& lengths) {
  const Labels shared = among(a.labels, b.labels);
  const Labels batch = among(output, shared);
  const Labels inner = except(shared, output);
  const Labels rows = except(among(a.labels, output), shared);
  const Labels columns = except(among(b.labels, output), shared);
  const auto matrices = [&](const Term& term, const Labels& down, const Labels& across) {
    const Value x = arranged(term, joined({batch, down, across}));
    const Shape matrix = {element_count(shape_of(down, lengths)),
                          element_count(shape_of(across, lengths))};
    return reshape(x, joined({dims_before(x.shape(), std::ssize(batch)), matrix}));
  };
  const Value product = matmul(matrices(a, rows, inner), matrices(b, inner, columns));
  const Labels labels = joined({batch, rows, columns});
  return {reshape(product, shape_of(labels, lengths)), labels};
}

// A label that the output repeats puts the result on a diagonal.
Value spread(const Term& term, const Labels& output, const Shape& shape) {
  Shape compact = shape;
  for (const int64_t axis : all_axes(std::ssize(output))) {
    if (first_axis_of(output, output[axis]) != axis) {
      compact[axis] = 1;
    }
  }
  const Value result = reshape(arranged(term, among(output, output)), compact);
  return diagonal_only({broadcast_to(result, shape), output});
}

Value einsum(Op& op) {
  const std::string_view equation = op.attribute<std::string>("equation");
  const size_t arrow = equation.find("->");
  require(arrow != std::string_view::npos, "the equation '", equation, "' has no '->'");
  const std::vector<Term> terms = parse_terms(op, equation.substr(0, arrow));
  const Lengths lengths = label_lengths(terms);

  const int64_t ellipsis_rank = std::distance(lengths.begin(), lengths.lower_bound(0));
  const Labels output = parse_labels(equation.substr(arrow + 2), ellipsis_rank);
  require(ellipsis_rank == 0 || has(output, -1), "the output of '", equation, "' needs a '...'");
  const Shape shape = shape_of(output, lengths);
  const Term result = terms.size() == 1 ? terms[0] : contract(terms[0], terms[1], output, lengths);
  return spread(result, output, shape);
}

}  // namespace

void register_einsum_ops(OpRegistry& ops) {
  ops.add("Einsum", einsum).type("T", floats() + index_types()).with(&OpSpec::keeps_halves);
}

}  // namespace tfdml
