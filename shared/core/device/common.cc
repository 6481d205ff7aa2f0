#include "device/common.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "device/os.h"

namespace tfdml {
namespace {

bool holds(BufferOffset place, size_t bytes) {
  const size_t size = place.buffer->size();
  return place.offset <= size && bytes <= size - place.offset;
}

}  // namespace

// Not `unavailable`, which TensorFlow takes for a network error and replaces inside a function.
void fail_for_good(std::string_view cause) {
  fail(ErrorCode::internal, cause,
       ". The GPU's tensors are lost: restart the program, and resume from a checkpoint.");
}

size_t allocation_bytes(BufferKind kind, size_t bytes, const DeviceLimits& limits) {
  constexpr size_t kVectorBytes = 16;
  const size_t limit = kind == BufferKind::heap ? limits.max_heap_bytes : kMaxBufferBytes;
  if (bytes > limit) {
    fail(ErrorCode::resource_exhausted, "a buffer of ", bytes,
         " bytes is larger than this GPU's limit of ", limit);
  }
  return std::max(round_up(bytes, kVectorBytes), kVectorBytes);
}

void check_dispatch(BufferKind kind, BufferOffset parameters, uint32_t groups_x,
                    uint32_t groups_y) {
  expect(kind == BufferKind::parameters || kind == BufferKind::upload,
         "this kind of buffer cannot hold parameters");
  expect(parameters.offset % kParameterAlignment == 0, "parameters at the unaligned offset ",
         parameters.offset);
  expect(holds(parameters, kParameterWindowBytes), "the parameter window at ", parameters.offset,
         " leaves its buffer");
  expect(groups_x <= kMaxGroupsPerAxis && groups_y <= kMaxGroupsPerAxis, "a dispatch of ", groups_x,
         " by ", groups_y, " groups");
}

void check_copy(BufferKind target_kind, BufferOffset target, BufferKind source_kind,
                BufferOffset source, size_t bytes) {
  expect(target.buffer != source.buffer, "a copy within one buffer");
  expect(target_kind != BufferKind::upload, "a copy into an upload buffer");
  expect(source_kind == BufferKind::heap || source_kind == BufferKind::upload,
         "this kind of buffer cannot be the source of a copy");
  expect(holds(target, bytes) && holds(source, bytes), "a copy of ", bytes,
         " bytes leaves its buffer");
}

void check_not_forked() {
  if (os::is_forked_child()) {
    fail(ErrorCode::failed_precondition,
         "the GPU cannot be used in a process that was forked after the GPU was opened; "
         "start workers with multiprocessing's \"spawn\" method");
  }
}

}  // namespace tfdml
