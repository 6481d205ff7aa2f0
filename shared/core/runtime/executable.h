#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "device/device.h"
#include "runtime/address.h"
#include "runtime/program.h"
#include "runtime/queue.h"

namespace tfdml {

// A compiled program. A short one joins the open list; a long one is recorded on its second run
// and replayed from then on.
class Executable : public std::enable_shared_from_this<Executable> {
 public:
  Executable(Device& device, Program program, std::vector<std::shared_ptr<Pipeline>> pipelines);

  // `heap_epoch` changes whenever recorded lists go stale. Callers hold the queue's lock.
  void run(Queue& queue, std::span<const Address> slots, uint64_t heap_epoch);

  size_t dispatch_count() const { return program_.size(); }

 private:
  struct Recording {
    std::unique_ptr<CommandList> list;
    uint64_t heap_epoch = 0;
    Ticket last_run = 0;
  };

  void patch(std::span<const Address> slots);
  void append(Queue& queue);
  void upload_parameters(Queue& queue);
  void record(CommandList& list, bool timed) const;
  void replay(Queue& queue, uint64_t heap_epoch);
  void profile(Queue& queue);

  Device* device_;
  Program program_;
  std::vector<std::shared_ptr<Pipeline>> pipelines_;
  uint64_t runs_ = 0;

  // The parameters of all dispatches, and the first word of each.
  std::vector<uint32_t> parameters_;
  std::vector<size_t> first_words_;

  std::unique_ptr<Buffer> device_parameters_;
  std::vector<Address> uploaded_slots_;
  // A list cannot be in flight twice, so two take turns and the host can run a step ahead.
  std::array<Recording, 2> recordings_;
};

}  // namespace tfdml
