#pragma once

#include <cstdint>
#include <vector>

#include "device/d3d12/result.h"

namespace tfdml::d3d12 {

// Follows the states of device-memory buffers through one command list, and gathers the barriers
// that the next command needs into one call. Between lists, every such buffer is in COMMON.
class Barriers {
 public:
  void reset();

  // Notes that the commands so far must finish before later ones.
  void separate() { ++epoch_; }

  // Each prepares the next command.
  void transition(ID3D12Resource* resource, D3D12_RESOURCE_STATES state);
  void prepare_copy_target(ID3D12Resource* resource, ID3D12GraphicsCommandList* list);
  void prepare_dispatch();
  void return_all_to_common();

  void flush(ID3D12GraphicsCommandList* list);

 private:
  struct Use {
    ID3D12Resource* resource;
    D3D12_RESOURCE_STATES state;
    uint64_t copy_epoch;  // When a copy last wrote to it.
  };

  Use& find(ID3D12Resource* resource);
  void transition(Use& use, D3D12_RESOURCE_STATES state);

  std::vector<Use> uses_;
  std::vector<D3D12_RESOURCE_BARRIER> pending_;
  uint64_t epoch_ = 1;
  uint64_t dispatch_epoch_ = 0;  // Zero until the list has a dispatch.
};

}  // namespace tfdml::d3d12
