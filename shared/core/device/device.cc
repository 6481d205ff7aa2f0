// What a device without DirectML does.
#include "device/device.h"

#include "base/error.h"

namespace tfdml {
namespace {

[[noreturn]] void fail_without_directml() {
  fail(ErrorCode::unavailable, "DirectML needs Direct3D 12");
}

}  // namespace

std::unique_ptr<Operator> Device::create_operator(const directml::OperatorSpec& /*spec*/) {
  fail_without_directml();
}

void CommandList::initialize(const Operator& /*op*/) {
  fail_without_directml();
}

void CommandList::execute(const Operator& /*op*/, const OperatorPlaces& /*places*/) {
  fail_without_directml();
}

void CommandList::rebind(size_t /*index*/, const OperatorPlaces& /*places*/) {
  fail_without_directml();
}

}  // namespace tfdml
