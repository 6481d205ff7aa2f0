#pragma once

#include "planner/fuse.h"

namespace tfdml {

// Moves reductions that nothing waits for to just before their first reader, where their like
// gather and share a dispatch: the last sums of all bias gradients, or each gradient's norm or
// finite check. One moves only if that keeps no large tensor alive for longer, and never to
// `first_write_level`.
void postpone_reductions(const Graph& graph, int first_write_level, Schedule& schedule);

}  // namespace tfdml
