#include "timeline.h"

#include "report.h"

namespace wsl_sim {

void Timeline::see_complete(uint64_t submission) {
  uint64_t seen = seen_complete;
  while (seen < submission && !seen_complete.compare_exchange_weak(seen, submission)) {
  }
}

Dependency::Dependency(std::shared_ptr<Timeline> timeline, std::string name)
    : timeline_(std::move(timeline)), name_(std::move(name)) {}

void Dependency::change(const char* how) {
  require(!in_flight(), name_, " is ", how, " while in flight");
  last_change_ = how;
  ++version_;
}

}  // namespace wsl_sim
