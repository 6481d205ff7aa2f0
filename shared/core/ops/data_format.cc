// Translations of axes, and of lists with a number for each axis, between formats such as NHWC.
#include <algorithm>

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"

namespace tfdml {
namespace {

struct Formats {
  explicit Formats(const Op& op)
      : source(op.attribute<std::string>("src_format")),
        target(op.attribute<std::string>("dst_format")) {
    const auto is_single = [&](char axis) { return std::ranges::count(source, axis) == 1; };
    require((source.size() == 4 || source.size() == 5) && std::ranges::all_of(source, is_single) &&
                std::ranges::is_permutation(source, target),
            "formats '", source, "' and '", target, "' are not orders of the same 4 or 5 axes");
  }

  std::string source;
  std::string target;
};

// Where each of the letters stands in `format`.
Value places_in(Graph& graph, const std::string& format, const std::string& letters, DType dtype) {
  Axes places;
  for (const char letter : letters) {
    places.push_back(static_cast<int64_t>(format.find(letter)));
  }
  return integers(graph, places, dtype);
}

Value map_axes(Op& op) {
  const Formats formats(op);
  const Value axes = op.input(0);
  const auto rank = static_cast<double>(formats.source.size());
  return gather(places_in(op.graph(), formats.target, formats.source, axes.dtype()),
                (axes + rank) % rank, 0);
}

// A list may have a pair for each axis, and may leave out the batch and the channels.
Value permute_list(Op& op) {
  Formats formats(op);
  const Value x = op.input(0);
  require(x.rank() == 1 || (x.rank() == 2 && x.dim(1) == 2),
          "the input must be a vector or a list of pairs, but has shape ", x.shape());
  if (x.dim(0) == std::ssize(formats.source) - 2) {
    const auto is_spatial = [](char axis) { return axis == 'D' || axis == 'H' || axis == 'W'; };
    std::erase_if(formats.source, std::not_fn(is_spatial));
    std::erase_if(formats.target, std::not_fn(is_spatial));
  }
  require(x.dim(0) == std::ssize(formats.source), "shape ", x.shape(), " does not fit format '",
          op.attribute<std::string>("src_format"), "'");
  return gather(x, places_in(op.graph(), formats.source, formats.target, DType::int32), 0);
}

}  // namespace

void register_data_format_ops(OpRegistry& ops) {
  ops.add("DataFormatDimMap", map_axes).type("T", index_types());
  ops.add("DataFormatVecPermute", permute_list).type("T", index_types());
}

}  // namespace tfdml
