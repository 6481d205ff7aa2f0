// The stride arithmetic behind views.
#pragma once

#include "graph/value.h"

namespace tfdml {

// A value as a strided reading of another node, with one stride per axis of the value.
struct Layout {
  NodeId source;
  View view;
};

// Looks through the value's own view where its shape allows that.
Layout layout_of(const Value& x);

// The value that a layout describes. Its shape is the view's sizes.
Value value_of(Graph& graph, const Layout& layout);

}  // namespace tfdml
