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

  // Runs the dispatches one at a time and waits. Returns when each began and the last ended, in
  // seconds on the GPU's clock.
  std::vector<double> run_timed(Queue& queue, std::span<const Address> slots, uint64_t heap_epoch);

  size_t dispatch_count() const { return program_.size(); }

 private:
  // The dispatches from `begin` to `end`, which are one submit.
  struct Recording {
    size_t begin;
    size_t end;
    bool timed = false;
    std::unique_ptr<CommandList> list;
    uint64_t heap_epoch = 0;
    Ticket last_run = 0;
  };

  void initialize_operators(Queue& queue);
  void patch(std::span<const Address> slots);
  OperatorPlaces operator_places(size_t index) const;
  void append(Queue& queue);
  void upload_parameters(Queue& queue, std::span<const Address> slots);
  void record(const Recording& recording) const;
  void replay(Queue& queue, Recording& recording, uint64_t heap_epoch);
  void log_profile(const std::vector<double>& times) const;

  Device* device_;
  Program program_;
  std::vector<std::shared_ptr<Pipeline>> pipelines_;
  uint64_t runs_ = 0;

  std::vector<size_t> operator_indices_;  // The dispatches that are DirectML's.
  std::vector<std::shared_ptr<const Operator>> uninitialized_;

  // The parameters of all dispatches, and the first word of each.
  std::vector<uint32_t> parameters_;
  std::vector<size_t> first_words_;

  std::unique_ptr<Buffer> device_parameters_;
  std::vector<Address> uploaded_slots_;
  // A list cannot be in flight twice, so two take turns and the host can run a step ahead.
  std::array<std::vector<Recording>, 2> recordings_;
  std::vector<Recording> timed_recordings_;
};

}  // namespace tfdml
