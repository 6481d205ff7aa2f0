#pragma once

#include <memory>
#include <vector>

#include "device/d3d12/barriers.h"
#include "device/d3d12/resources.h"
#include "device/device.h"
#include "device/directml/recorder.h"

namespace tfdml::d3d12 {

class D3d12CommandList final : public CommandList {
 public:
  D3d12CommandList(ID3D12Device* device, ID3D12CommandQueue* queue, D3D12_COMMAND_LIST_TYPE type,
                   const Bindings& bindings, uint32_t max_timestamps);

  void begin() override;
  void dispatch(const Pipeline& pipeline, BufferOffset parameters, uint32_t groups_x,
                uint32_t groups_y) override;
  void copy(BufferOffset target, BufferOffset source, size_t bytes) override;
  void barrier() override { barriers_.separate(); }
  void timestamp() override;
  void end() override;
  void initialize(const Operator& op) override;
  void execute(const Operator& op, const OperatorPlaces& places) override;
  void rebind(size_t index, const OperatorPlaces& places) override;
  std::vector<double> timestamps_in_seconds() override;

  ID3D12CommandList* closed_list() const;

 private:
  // What the open list has set up, so that a dispatch repeats none of it.
  struct Recording {
    bool bound = false;
    bool heaps_writable = false;
    const D3d12Buffer* readable_parameters = nullptr;
    ID3D12PipelineState* pipeline = nullptr;
    uint32_t timestamps = 0;
  };

  void make_heaps_writable();
  void prepare_operator();
  void prepare_buffers(const D3d12Buffer& parameters);
  HRESULT close();

  ID3D12Device* device_;
  ID3D12CommandQueue* queue_;
  D3D12_COMMAND_LIST_TYPE type_;
  const Bindings& bindings_;
  uint32_t max_timestamps_;
  ComPtr<ID3D12QueryHeap> queries_;
  std::unique_ptr<D3d12Buffer> ticks_;
  ComPtr<ID3D12CommandAllocator> allocator_;
  ComPtr<ID3D12GraphicsCommandList> list_;
  bool open_ = false;
  Barriers barriers_;
  Recording recording_;
  directml::Recorder operators_{device_, bindings_, barriers_};
};

}  // namespace tfdml::d3d12
