#pragma once

namespace tfdml {

// The kernels that TensorFlow replaces ParallelConcat with before it places a graph.
void register_parallel_concat_kernels();

}  // namespace tfdml
