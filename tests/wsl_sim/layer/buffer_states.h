// Follows the states of buffers through one command list.
//
// Buffers decay to COMMON at the end of ExecuteCommandLists, so every list starts afresh and can be
// checked while it is recorded. Replaying it costs nothing here.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>

#include "resource.h"

namespace wsl_sim {

class BufferStates {
 public:
  using BufferPointer = std::shared_ptr<const Buffer>;

  // A command needs the buffer in `state`, to which it may be promoted.
  void access(const BufferPointer& buffer, D3D12_RESOURCE_STATES state);
  void copy_into(const BufferPointer& buffer, uint64_t offset, uint64_t bytes);

  void transition(const BufferPointer& buffer, D3D12_RESOURCE_STATES before,
                  D3D12_RESOURCE_STATES after);
  // Null stands for all buffers.
  void unordered_access_barrier(const BufferPointer& buffer);

  // Nothing decays between the lists of one call, so a list that another follows must restore all.
  void require_first_states() const;

 private:
  struct Tracked {
    D3D12_RESOURCE_STATES state;
    bool promoted = false;
    std::map<uint64_t, uint64_t> copied_starts_by_end;  // Written since its last barrier.
  };

  Tracked& track(const BufferPointer& buffer);

  std::unordered_map<BufferPointer, Tracked> buffers_;
};

}  // namespace wsl_sim
