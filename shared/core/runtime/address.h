#pragma once

#include <bit>
#include <cstdint>

namespace tfdml {

// A place in device memory. TensorFlow holds it as a pointer and does arithmetic on it, so the
// offset comes first. The top bits make a stray dereference fault at once.
struct Address {
  uint32_t offset = 0;
  uint8_t heap = 0;
  uint8_t gpu = 0;
  uint16_t mark = 0x4000;

  static Address from_pointer(const void* pointer) { return std::bit_cast<Address>(pointer); }
  void* pointer() const { return std::bit_cast<void*>(*this); }

  Address operator+(uint64_t bytes) const {
    return {static_cast<uint32_t>(offset + bytes), heap, gpu, mark};
  }
  bool operator==(const Address&) const = default;
};

}  // namespace tfdml
