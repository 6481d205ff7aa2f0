#pragma once

#include <memory>

#include "com.h"
#include "device_state.h"

namespace wsl_sim {

class CommandAllocator : public ComObject<CommandAllocator, ID3D12CommandAllocator> {
 public:
  static constexpr auto kName = "ID3D12CommandAllocator";
  static void list_methods(Methods& methods) {
    methods.add<&CommandAllocator::reset>(&ID3D12CommandAllocator::Reset);
  }

  CommandAllocator(Vkd3dObject<ID3D12CommandAllocator> inner, const DeviceState& device,
                   D3D12_COMMAND_LIST_TYPE type)
      : inner_(std::move(inner)), lifetime_(device.timeline, "a command allocator"), type_(type) {}

  ID3D12CommandAllocator* inner() const { return inner_.get(); }
  const std::shared_ptr<Dependency>& dependency() const { return lifetime_.dependency(); }

  // An open list holds this until it is closed.
  struct Lease {};

  std::shared_ptr<Lease> lease(D3D12_COMMAND_LIST_TYPE list_type) {
    require(list_type == type_, "a command list and its allocator differ in type");
    require(lease_.expired(), "two open command lists share an allocator");
    auto lease = std::make_shared<Lease>();
    lease_ = lease;
    return lease;
  }

 private:
  HRESULT reset() {
    require(lease_.expired(), "a command allocator is reset while its list is open");
    dependency()->change("reset");
    return inner_.call(&ID3D12CommandAllocator::Reset);
  }

  Vkd3dObject<ID3D12CommandAllocator> inner_;
  Lifetime lifetime_;
  D3D12_COMMAND_LIST_TYPE type_;
  std::weak_ptr<Lease> lease_;
};

}  // namespace wsl_sim
