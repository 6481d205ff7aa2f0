// A record of each dispatch and its time on the GPU, for TensorFlow's profiler.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/address.h"
#include "runtime/program.h"

namespace tfdml {

struct Trace {
  // Steps repeat, so each text is kept once and known by its number, which is never 0.
  using Text = int64_t;

  struct Event {
    int gpu;
    int64_t start_nanoseconds;  // On the system clock.
    double seconds;
    Text label;
    Text grid;
    Text main_op;  // 0 for work that no op asked for, such as a copy.
    Text all_ops;
  };

  std::unordered_map<std::string, Text> texts;
  std::vector<Event> events;
};

bool tracing();
void start_trace();
Trace stop_trace();

// Records a program that has just ended. `times` are as Executable::run_timed gives them.
void add_to_trace(const Program& program, std::span<const Address> slots,
                  std::span<const double> times);

// While it lives, it names the origins of the dispatches that this thread adds to the trace.
class OriginNames {
 public:
  using Namer = std::function<std::string(int origin)>;

  explicit OriginNames(Namer namer);
  OriginNames(const OriginNames&) = delete;
  OriginNames& operator=(const OriginNames&) = delete;
  ~OriginNames();

 private:
  Namer namer_;
  const Namer* outer_;
};

}  // namespace tfdml
