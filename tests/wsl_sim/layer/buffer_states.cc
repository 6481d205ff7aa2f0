#include "buffer_states.h"

#include <bit>
#include <string>

namespace wsl_sim {
namespace {

constexpr auto kWriteStates =
    D3D12_RESOURCE_STATE_UNORDERED_ACCESS | D3D12_RESOURCE_STATE_COPY_DEST;
constexpr auto kComputeStates = kWriteStates | D3D12_RESOURCE_STATE_COPY_SOURCE |
                                D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT |
                                D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER |
                                D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;

bool is_read_only(D3D12_RESOURCE_STATES state) {
  return (state & kWriteStates) == 0;
}

std::string name_of(D3D12_RESOURCE_STATES state) {
  switch (state) {
    case D3D12_RESOURCE_STATE_COMMON:
      return "COMMON";
    case D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER:
      return "VERTEX_AND_CONSTANT_BUFFER";
    case D3D12_RESOURCE_STATE_UNORDERED_ACCESS:
      return "UNORDERED_ACCESS";
    case D3D12_RESOURCE_STATE_COPY_DEST:
      return "COPY_DEST";
    case D3D12_RESOURCE_STATE_COPY_SOURCE:
      return "COPY_SOURCE";
    case D3D12_RESOURCE_STATE_GENERIC_READ:
      return "GENERIC_READ";
    default:
      return std::to_string(state);
  }
}

void check_state(const Buffer& buffer, D3D12_RESOURCE_STATES state) {
  require((state & ~kComputeStates) == 0, "state ", name_of(state), " is not for compute work");
  require(is_read_only(state) || std::has_single_bit(static_cast<uint32_t>(state)), "state ",
          name_of(state), " joins a write state with another");
  require(state != D3D12_RESOURCE_STATE_UNORDERED_ACCESS || buffer.allows_unordered_access,
          buffer.name(), " does not allow unordered access");
}

}  // namespace

void BufferStates::access(const BufferPointer& buffer, D3D12_RESOURCE_STATES state) {
  Tracked& tracked = track(buffer);
  if ((tracked.state & state) == state) {
    return;
  }
  // A promotion to a read state can take in more read states. One to a write state is final.
  const bool adds_a_read = tracked.promoted && is_read_only(tracked.state | state);
  if (tracked.state != D3D12_RESOURCE_STATE_COMMON && !adds_a_read) {
    violation(buffer->name(), " is used as ", name_of(state), " but is in state ",
              name_of(tracked.state));
  }
  tracked.state |= state;
  tracked.promoted = true;
}

void BufferStates::copy_into(const BufferPointer& buffer, uint64_t offset, uint64_t bytes) {
  access(buffer, D3D12_RESOURCE_STATE_COPY_DEST);
  auto& copied = track(buffer).copied_starts_by_end;
  const auto next = copied.upper_bound(offset);
  require(next == copied.end() || next->second >= offset + bytes, "two copies write the same bytes",
          " of ", buffer->name(), " with no barrier between them");
  copied[offset + bytes] = offset;
}

void BufferStates::transition(const BufferPointer& buffer, D3D12_RESOURCE_STATES before,
                              D3D12_RESOURCE_STATES after) {
  require(buffer->heap_type == D3D12_HEAP_TYPE_DEFAULT, buffer->name(), " cannot change state");
  require(before != after, "a transition has the same state before and after");
  check_state(*buffer, before);
  check_state(*buffer, after);
  Tracked& tracked = track(buffer);
  // A buffer in COMMON is promoted to whichever state the barrier starts from.
  require(tracked.state == before || tracked.state == D3D12_RESOURCE_STATE_COMMON,
          "a transition starts from ", name_of(before), " but ", buffer->name(), " is in state ",
          name_of(tracked.state));
  tracked = {.state = after};
}

void BufferStates::unordered_access_barrier(const BufferPointer& buffer) {
  if (buffer) {
    check_state(*buffer, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    track(buffer).copied_starts_by_end.clear();
    return;
  }
  for (auto& [each, tracked] : buffers_) {
    tracked.copied_starts_by_end.clear();
  }
}

void BufferStates::require_first_states() const {
  for (const auto& [buffer, tracked] : buffers_) {
    if (tracked.state != first_state(buffer->heap_type)) {
      not_simulated("a list that leaves ", buffer->name(), " in state ", name_of(tracked.state),
                    " for the next list of its call");
    }
  }
}

BufferStates::Tracked& BufferStates::track(const BufferPointer& buffer) {
  return buffers_.try_emplace(buffer, Tracked{.state = first_state(buffer->heap_type)})
      .first->second;
}

}  // namespace wsl_sim
