// The steps of a program that are DirectML operators.
#pragma once

#include "kernels/dispatch_builder.h"
#include "planner/plan.h"

namespace tfdml {

bool is_directml_step(const Graph& graph, const Group& group);

// Adds a chunk of scratch memory to the plan, if any operator needs one, and returns how many
// chunks come before it. The operators share it, so each waits for all earlier work.
int add_directml_workspace(const Graph& graph, const Schedule& schedule, Plan& plan);

Dispatch directml_step(const Graph& graph, const Group& group,
                       const DispatchBuilder::Locate& locate, int workspace_slot);

}  // namespace tfdml
