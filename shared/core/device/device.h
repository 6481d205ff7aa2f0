// The seam between the core and a graphics API. Nothing above it knows which API runs.
//
// Every shader has the same two bindings, and its entry point is `main`:
//
//   [[vk::binding(0, 0)]] RWByteAddressBuffer heaps[heap_slots] : register(u0);
//   [[vk::binding(0, 1)]] cbuffer Parameters : register(b0) { uint4 words[1024]; }
//
// An index into `heaps` must be the same for all threads of a group. Under VULKAN a shader may also
// see the heaps as vectors. DXC 1.6 accepts such an array only inside a cbuffer, which adds no
// binding. Drivers assume that the two views do not overlap, so within one dispatch, bytes written
// through one must not be touched through the other.
//
//   cbuffer Vectors { [[vk::binding(0, 0)]] RWStructuredBuffer<uint4> vectors[heap_slots]; }
//
// Direct3D 12 offers such a view where `typed_quads` is set:
//
//   RWBuffer<uint4> vectors[heap_slots] : register(u0, space1);
//
// A tensor is a (heap slot, byte offset) pair among the parameters, so a recorded command list
// holds no tensor address and can be replayed after the tensors have moved.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "device/adapter.h"
#include "device/directml/operator_spec.h"

namespace tfdml {

// A dispatch sees this many bytes of parameters, which must all lie inside the buffer.
constexpr size_t kParameterWindowBytes = 16384;
constexpr size_t kParameterAlignment = 256;
constexpr uint32_t kMaxGroupsPerAxis = 65535;

enum class BufferKind : uint8_t {
  heap,        // Device memory that shaders read and write. Source and target of copies.
  parameters,  // Device memory that holds parameters. Target of copies.
  upload,      // Mapped memory that the host writes. Source of copies; may hold parameters.
  readback,    // Mapped, cached memory that the host reads. Target of copies.
};

// The owner of a buffer, pipeline, operator or list keeps it until the device has finished with it.
class Buffer {
 public:
  virtual ~Buffer() = default;
  virtual size_t size() const = 0;
  // Coherent and valid for the buffer's life. Null unless the kind is upload or readback.
  virtual std::byte* mapped() const = 0;
};

class Pipeline {
 public:
  virtual ~Pipeline() = default;
};

struct BufferOffset {
  Buffer* buffer = nullptr;
  size_t offset = 0;
};

// A compiled DirectML operator.
class Operator {
 public:
  virtual ~Operator() = default;
  // Scratch memory for one execution. Its offset must be a multiple of 256.
  virtual size_t temporary_bytes() const = 0;
};

// The same two words by which a shader finds a tensor.
struct HeapPlace {
  uint32_t slot;
  uint32_t offset;
  bool operator==(const HeapPlace&) const = default;
};

// Those that the operator does not have are ignored. A tensor's offset must be a multiple of 16.
struct OperatorPlaces {
  HeapPlace a;
  HeapPlace b;
  HeapPlace bias;
  HeapPlace output;
  HeapPlace temporary;
  bool operator==(const OperatorPlaces&) const = default;
};

// Commands between two barriers may overlap, copies included. One thread records at a time.
class CommandList {
 public:
  virtual ~CommandList() = default;

  // Empties the list and opens it. The list must not be in flight.
  virtual void begin() = 0;
  virtual void dispatch(const Pipeline& pipeline, BufferOffset parameters, uint32_t groups_x,
                        uint32_t groups_y) = 0;
  // Any offsets and length, between two different buffers.
  virtual void copy(BufferOffset target, BufferOffset source, size_t bytes) = 0;
  // Later commands start after all earlier ones, and see their writes.
  virtual void barrier() = 0;
  // Notes the time at which all earlier commands have finished.
  virtual void timestamp() = 0;
  // Closes the list. It can then be submitted any number of times, but is in flight once at most.
  virtual void end() = 0;

  // For devices that have operators. One must be initialised once, with a barrier or the end of a
  // list before its first execution.
  virtual void initialize(const Operator& op);
  virtual void execute(const Operator& op, const OperatorPlaces& places);
  // Moves the tensors of execute() number `index`, from 0. The list must not be in flight.
  virtual void rebind(size_t index, const OperatorPlaces& places);

  // One value per timestamp(), from the last finished run.
  virtual std::vector<double> timestamps_in_seconds() = 0;
};

// Counts submissions from 1. Ticket 0 is always complete.
using Ticket = uint64_t;

struct DeviceLimits {
  uint32_t heap_slots = 0;
  bool typed_quads = false;   // Whether shaders have the typed view of the heaps.
  size_t max_heap_bytes = 0;  // At most 2 GiB, so that byte offsets fit a signed 32-bit number.
};

// One adapter and one in-order queue. Failures throw Error: resource_exhausted when memory runs
// out. bind_heaps and submit need outside locking; all other methods are thread-safe.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceLimits& limits() const = 0;

  virtual std::unique_ptr<Buffer> create_buffer(BufferKind kind, size_t bytes) = 0;
  virtual std::unique_ptr<Pipeline> create_pipeline(std::span<const std::byte> code) = 0;
  virtual std::unique_ptr<CommandList> create_command_list(uint32_t max_timestamps) = 0;
  // Only Direct3D 12 has operators, and only with a DirectML library.
  virtual std::unique_ptr<Operator> create_operator(const directml::OperatorSpec& spec);

  // Sets what `heaps[slot]` means; null entries and slots past the end are unused. The device must
  // be idle with no list open, and lists recorded earlier must be recorded again.
  virtual void bind_heaps(std::span<Buffer* const> heaps) = 0;

  // A list starts after all earlier lists and sees their writes. Once its ticket is complete, the
  // host sees what it wrote to readback buffers. The lists share one call to the driver and one
  // ticket. All but the last may only copy from upload buffers.
  virtual Ticket submit(std::span<CommandList* const> lists) = 0;
  virtual Ticket completed() = 0;
  virtual void wait(Ticket ticket) = 0;
};

std::unique_ptr<Device> open_device(const Adapter& adapter);

}  // namespace tfdml
