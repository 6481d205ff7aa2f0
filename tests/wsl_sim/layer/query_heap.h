#pragma once

#include <memory>

#include "com.h"
#include "device_state.h"

namespace wsl_sim {

class QueryHeap : public ComObject<QueryHeap, ID3D12QueryHeap> {
 public:
  static constexpr auto kName = "ID3D12QueryHeap";
  static void list_methods(Methods& /*methods*/) {}

  QueryHeap(Vkd3dObject<ID3D12QueryHeap> inner, const DeviceState& device, uint64_t count)
      : inner_(std::move(inner)), lifetime_(device.timeline, "a query heap"), count_(count) {}

  ID3D12QueryHeap* inner() const { return inner_.get(); }
  const std::shared_ptr<Dependency>& dependency() const { return lifetime_.dependency(); }

  void require_timestamps(D3D12_QUERY_TYPE type, uint64_t first, uint64_t count) const {
    if (type != D3D12_QUERY_TYPE_TIMESTAMP) {
      not_simulated("queries other than timestamps");
    }
    require(first + count <= count_, "a query is past the end of a heap of ", count_);
  }

 private:
  Vkd3dObject<ID3D12QueryHeap> inner_;
  Lifetime lifetime_;
  uint64_t count_;
};

}  // namespace wsl_sim
