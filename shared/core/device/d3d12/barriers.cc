#include "device/d3d12/barriers.h"

#include <algorithm>

namespace tfdml::d3d12 {

void Barriers::reset() {
  uses_.clear();
  pending_.clear();
  dispatch_epoch_ = 0;
}

void Barriers::transition(ID3D12Resource* resource, D3D12_RESOURCE_STATES state) {
  transition(find(resource), state);
}

void Barriers::prepare_copy_target(ID3D12Resource* resource, ID3D12GraphicsCommandList* list) {
  Use& use = find(resource);
  // No barrier stands between two copies into one buffer, except a trip through another state.
  if (use.state == D3D12_RESOURCE_STATE_COPY_DEST && use.copy_epoch != epoch_) {
    transition(use, D3D12_RESOURCE_STATE_COPY_SOURCE);
    flush(list);
  }
  transition(use, D3D12_RESOURCE_STATE_COPY_DEST);
  use.copy_epoch = epoch_;
}

void Barriers::prepare_dispatch() {
  if (dispatch_epoch_ != 0 && dispatch_epoch_ != epoch_) {
    pending_.push_back({.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV, .UAV = {.pResource = nullptr}});
  }
  dispatch_epoch_ = epoch_;
}

void Barriers::return_all_to_common() {
  for (Use& use : uses_) {
    transition(use, D3D12_RESOURCE_STATE_COMMON);
  }
}

void Barriers::flush(ID3D12GraphicsCommandList* list) {
  if (!pending_.empty()) {
    list->ResourceBarrier(static_cast<UINT>(pending_.size()), pending_.data());
    pending_.clear();
  }
}

Barriers::Use& Barriers::find(ID3D12Resource* resource) {
  const auto use = std::ranges::find(uses_, resource, &Use::resource);
  if (use != uses_.end()) {
    return *use;
  }
  return uses_.emplace_back(Use{resource, D3D12_RESOURCE_STATE_COMMON, 0});
}

void Barriers::transition(Use& use, D3D12_RESOURCE_STATES state) {
  if (use.state == state) {
    return;
  }
  pending_.push_back({.Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION,
                      .Transition = {.pResource = use.resource,
                                     .Subresource = D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES,
                                     .StateBefore = use.state,
                                     .StateAfter = state}});
  use.state = state;
}

}  // namespace tfdml::d3d12
