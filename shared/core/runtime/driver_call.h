#pragma once

#include <chrono>

namespace tfdml {

// Marks a thread as being inside a driver or the shader compiler, whose exit handlers must not run
// under it.
class DriverCall {
 public:
  // Throws in a forked child, and once the process has begun to exit.
  DriverCall();
  ~DriverCall();
  DriverCall(const DriverCall&) = delete;
  DriverCall& operator=(const DriverCall&) = delete;

  // Refuses new calls and waits for those under way. False if some outlast the deadline.
  static bool end_all(std::chrono::steady_clock::time_point deadline);
};

}  // namespace tfdml
