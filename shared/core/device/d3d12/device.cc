#include "device/d3d12/device.h"

#include <atomic>
#include <chrono>
#include <limits>
#include <vector>

#include "base/error.h"
#include "device/common.h"
#include "device/d3d12/command_list.h"
#include "device/d3d12/resources.h"
#include "device/directml/engine.h"
#include "device/os.h"

namespace tfdml::d3d12 {
namespace {

class D3d12Device final : public Device {
 public:
  D3d12Device(ID3D12Device* device, D3D12_COMMAND_LIST_TYPE queue_type,
              PFN_D3D12_SERIALIZE_ROOT_SIGNATURE serialize, bool typed_quads)
      : limits_{.heap_slots = kMaxHeapSlots,
                .typed_quads = typed_quads,
                .max_heap_bytes = kMaxBufferBytes},
        device_(device),
        queue_type_(queue_type),
        bindings_(device, serialize, limits_) {
    const D3D12_COMMAND_QUEUE_DESC description{
        .Type = queue_type, .Flags = D3D12_COMMAND_QUEUE_FLAG_DISABLE_GPU_TIMEOUT};
    check(device->CreateCommandQueue(&description, IID_PPV_ARGS(&queue_)), "create a queue",
          device);
    check(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence_)), "create a fence",
          device);
  }

  const DeviceLimits& limits() const override { return limits_; }

  std::unique_ptr<Buffer> create_buffer(BufferKind kind, size_t bytes) override {
    check_not_forked();
    return std::make_unique<D3d12Buffer>(device_, kind, bytes,
                                         allocation_bytes(kind, bytes, limits_));
  }

  std::unique_ptr<Pipeline> create_pipeline(std::span<const std::byte> code) override {
    check_not_forked();
    const D3D12_COMPUTE_PIPELINE_STATE_DESC description{
        .pRootSignature = bindings_.root_signature(), .CS = {code.data(), code.size()}};
    auto pipeline = std::make_unique<D3d12Pipeline>();
    check(device_->CreateComputePipelineState(&description, IID_PPV_ARGS(&pipeline->state)),
          "create a pipeline", device_);
    return pipeline;
  }

  std::unique_ptr<CommandList> create_command_list(uint32_t max_timestamps) override {
    check_not_forked();
    return std::make_unique<D3d12CommandList>(device_, queue_.Get(), queue_type_, bindings_,
                                              max_timestamps);
  }

  std::unique_ptr<Operator> create_operator(const directml::OperatorSpec& spec) override {
    check_not_forked();
    return directml_.compile(spec);
  }

  void bind_heaps(std::span<Buffer* const> heaps) override { bindings_.set_heaps(heaps); }

  // Direct3D 12 finishes one ExecuteCommandLists call before it starts the next. Within a call
  // only barriers keep lists apart: each ends with a transition of every buffer that it copied to.
  Ticket submit(std::span<CommandList* const> lists) override {
    check_not_forked();
    std::vector<ID3D12CommandList*> commands;
    for (CommandList* list : lists) {
      commands.push_back(static_cast<D3d12CommandList*>(list)->closed_list());
    }
    queue_->ExecuteCommandLists(static_cast<UINT>(commands.size()), commands.data());
    const Ticket ticket = submitted_ + 1;
    check(queue_->Signal(fence_.Get(), ticket), "submit work", device_);
    submitted_ = ticket;
    return ticket;
  }

  Ticket completed() override {
    const Ticket ticket = fence_->GetCompletedValue();
    // Removing a device sets its fences to the highest value.
    if (ticket == std::numeric_limits<Ticket>::max()) {
      fail_with(DXGI_ERROR_DEVICE_REMOVED, "finish its work", device_);
    }
    return ticket;
  }

  void wait(Ticket ticket) override {
    check_not_forked();
    expect(ticket <= submitted_, "a wait for ticket ", ticket, ", which was never issued");
    if (!spin_until([&] { return completed() >= ticket; })) {
      block_until(ticket);
    }
  }

 private:
  // Waits on an event, because under WSL a wait without one fails after ten seconds. Should this
  // one fail as well, on a device that is healthy, it is tried again.
  void block_until(Ticket ticket) {
    constexpr std::chrono::milliseconds kRemovalCheckInterval{500};
    constexpr std::chrono::milliseconds kRetryInterval{1};
    const os::FenceEvent event;
    bool armed = false;
    do {
      armed = armed || SUCCEEDED(fence_->SetEventOnCompletion(ticket, event.handle()));
      check(device_->GetDeviceRemovedReason(), "finish its work", device_);
      event.wait(armed ? kRemovalCheckInterval : kRetryInterval);
    } while (completed() < ticket);
  }

  DeviceLimits limits_;
  ID3D12Device* device_;
  D3D12_COMMAND_LIST_TYPE queue_type_;
  Bindings bindings_;
  directml::Engine directml_{device_};
  ComPtr<ID3D12CommandQueue> queue_;
  ComPtr<ID3D12Fence> fence_;
  std::atomic<Ticket> submitted_ = 0;
};

}  // namespace

std::unique_ptr<Device> make_device(ID3D12Device* device, D3D12_COMMAND_LIST_TYPE queue_type,
                                    PFN_D3D12_SERIALIZE_ROOT_SIGNATURE serialize,
                                    bool typed_quads) {
  return std::make_unique<D3d12Device>(device, queue_type, serialize, typed_quads);
}

}  // namespace tfdml::d3d12
