#include "runtime/driver_call.h"

#include <atomic>

#include "base/error.h"
#include "device/common.h"

namespace tfdml {
namespace {

std::atomic<int> calls_under_way = 0;
std::atomic<bool> exiting = false;

}  // namespace

DriverCall::DriverCall() {
  check_not_forked();
  ++calls_under_way;
  if (exiting) {
    --calls_under_way;
    fail(ErrorCode::failed_precondition, "the GPU cannot be used while the process exits");
  }
}

DriverCall::~DriverCall() {
  --calls_under_way;
}

bool DriverCall::end_all(std::chrono::steady_clock::time_point deadline) {
  exiting = true;
  return sleep_until([] { return calls_under_way == 0; }, deadline);
}

}  // namespace tfdml
