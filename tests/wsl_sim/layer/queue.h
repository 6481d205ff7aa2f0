#pragma once

#include <memory>

#include "com.h"
#include "device_state.h"

namespace wsl_sim {

class Fence : public ComObject<Fence, ID3D12Fence> {
 public:
  static constexpr auto kName = "ID3D12Fence";
  static void list_methods(Methods& methods);

  Fence(Vkd3dObject<ID3D12Fence> inner, const DeviceState& device);

  ID3D12Fence* inner() const { return inner_.get(); }

  // The queue will set `value` once all that was submitted so far has ended.
  void expect(uint64_t value);

 private:
  class Signals;

  UINT64 completed_value();
  HRESULT set_event_on_completion(UINT64 value, HANDLE event);

  Vkd3dObject<ID3D12Fence> inner_;
  Lifetime lifetime_;
  std::shared_ptr<Signals> signals_;
};

class CommandQueue : public ComObject<CommandQueue, ID3D12CommandQueue> {
 public:
  static constexpr auto kName = "ID3D12CommandQueue";
  static void list_methods(Methods& methods);

  CommandQueue(Vkd3dObject<ID3D12CommandQueue> inner, const DeviceState& device,
               D3D12_COMMAND_LIST_TYPE type);

 private:
  void execute(UINT count, ID3D12CommandList* const* lists);
  HRESULT signal(ID3D12Fence* fence, UINT64 value);
  HRESULT timestamp_frequency(UINT64* frequency);

  Vkd3dObject<ID3D12CommandQueue> inner_;
  std::shared_ptr<Timeline> timeline_;
  Lifetime lifetime_;
  D3D12_COMMAND_LIST_TYPE type_;
};

}  // namespace wsl_sim
