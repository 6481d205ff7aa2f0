#include "runtime/trace.h"

#include <atomic>
#include <chrono>
#include <mutex>
#include <utility>

#include "base/log.h"
#include "base/text.h"

namespace tfdml {
namespace {

// About 100 MB. A profiler that is never stopped must not fill the memory.
constexpr size_t kMaxEvents = 2'000'000;

struct Recorder {
  std::atomic<bool> active = false;
  std::mutex mutex;
  Trace trace;

  Trace::Text number_of(std::string text) {
    return trace.texts.try_emplace(std::move(text), std::ssize(trace.texts) + 1).first->second;
  }
};

Recorder& recorder() {
  static auto* const one = new Recorder();
  return *one;
}

const OriginNames::Namer*& current_namer() {
  thread_local const OriginNames::Namer* namer = nullptr;
  return namer;
}

std::vector<std::string> origin_names(const Dispatch& dispatch) {
  std::vector<std::string> names;
  if (const OriginNames::Namer* namer = current_namer()) {
    for (const int origin : dispatch.origins) {
      names.push_back((*namer)(origin));
    }
  }
  return names;
}

}  // namespace

bool tracing() {
  return recorder().active.load(std::memory_order_relaxed);
}

void start_trace() {
  const std::scoped_lock lock(recorder().mutex);
  recorder().trace = {};
  recorder().active = true;
}

Trace stop_trace() {
  const std::scoped_lock lock(recorder().mutex);
  recorder().active = false;
  return std::exchange(recorder().trace, {});
}

void add_to_trace(const Program& program, std::span<const Address> slots,
                  std::span<const double> times) {
  // The GPU has a clock of its own, so its last reading is taken to be now.
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  Recorder& to = recorder();
  const std::scoped_lock lock(to.mutex);
  for (size_t index = 0; index < program.size(); ++index) {
    const Dispatch& dispatch = program[index];
    const std::vector<std::string> ops = origin_names(dispatch);
    to.trace.events.push_back({
        .gpu = slots[dispatch.relocations.at(0).slot].gpu,
        .start_nanoseconds =
            now.count() - static_cast<int64_t>((times.back() - times[index]) * 1e9),
        .seconds = times[index + 1] - times[index],
        .label = to.number_of(dispatch.label),
        .grid = to.number_of(cat("grid:", dispatch.groups_x, ",", dispatch.groups_y, ",1")),
        .main_op = ops.empty() ? 0 : to.number_of(ops.front()),
        .all_ops = ops.empty() ? 0 : to.number_of(join(ops, " ")),
    });
  }
  if (to.trace.events.size() >= kMaxEvents && to.active.exchange(false)) {
    log_line(cat("the profile keeps only its first ", to.trace.events.size(), " dispatches"));
  }
}

OriginNames::OriginNames(Namer namer)
    : namer_(std::move(namer)), outer_(std::exchange(current_namer(), &namer_)) {}

OriginNames::~OriginNames() {
  current_namer() = outer_;
}

}  // namespace tfdml
