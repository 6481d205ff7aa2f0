#include "runtime/executable.h"

#include <algorithm>
#include <cstring>

#include "base/arithmetic.h"
#include "base/counters.h"
#include "base/log.h"
#include "base/text.h"

namespace tfdml {
namespace {

// Below this, recording the dispatches again costs less than a submit of their own.
constexpr size_t kMinReplayedDispatches = 8;
// By then caches and clocks are warm.
constexpr uint64_t kProfiledRun = 5;
constexpr size_t kWordBytes = sizeof(uint32_t);

}  // namespace

Executable::Executable(Device& device, Program program,
                       std::vector<std::shared_ptr<Pipeline>> pipelines)
    : device_(&device), program_(std::move(program)), pipelines_(std::move(pipelines)) {
  for (const Dispatch& dispatch : program_) {
    parameters_.resize(round_up(parameters_.size(), kParameterAlignment / kWordBytes));
    first_words_.push_back(parameters_.size());
    parameters_.insert(parameters_.end(), dispatch.parameters.begin(), dispatch.parameters.end());
  }
}

void Executable::run(Queue& queue, std::span<const Address> slots, uint64_t heap_epoch) {
  static const bool profiling = logging("profile");
  if (program_.empty()) {
    return;
  }
  ++runs_;
  counters().dispatches += program_.size();
  const bool profiled = profiling && runs_ == kProfiledRun;
  if (runs_ == 1 || (program_.size() < kMinReplayedDispatches && !profiled)) {
    patch(slots);
    append(queue);
    return;
  }
  if (!std::ranges::equal(slots, uploaded_slots_)) {
    uploaded_slots_.clear();
    patch(slots);
    upload_parameters(queue);
    uploaded_slots_.assign(slots.begin(), slots.end());
  }
  if (profiled) {
    profile(queue);
  } else {
    replay(queue, heap_epoch);
  }
}

void Executable::patch(std::span<const Address> slots) {
  for (size_t index = 0; index < program_.size(); ++index) {
    for (const Relocation& relocation : program_[index].relocations) {
      const Address address = slots[relocation.slot] + relocation.offset;
      parameters_[first_words_[index] + relocation.word] = address.heap;
      parameters_[first_words_[index] + relocation.word + 1] = address.offset;
    }
  }
}

void Executable::append(Queue& queue) {
  for (size_t index = 0; index < program_.size(); ++index) {
    const Dispatch& dispatch = program_[index];
    const size_t bytes = dispatch.parameters.size() * kWordBytes;
    const BufferOffset place = queue.stage(bytes);
    std::memcpy(place.buffer->mapped() + place.offset, &parameters_[first_words_[index]], bytes);
    CommandList& list = queue.open(dispatch.waits_for_earlier);
    list.dispatch(*pipelines_[index], place, dispatch.groups_x, dispatch.groups_y);
    queue.retain(pipelines_[index]);
    queue.account(1, dispatch.cost);
  }
}

void Executable::upload_parameters(Queue& queue) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(parameters_));
  if (!device_parameters_) {
    device_parameters_ =
        device_->create_buffer(BufferKind::parameters, bytes.size() + kParameterWindowBytes);
  }
  queue.upload({device_parameters_.get(), 0}, bytes);
  queue.retain(shared_from_this());
}

void Executable::record(CommandList& list, bool timed) const {
  list.begin();
  for (size_t index = 0; index < program_.size(); ++index) {
    const Dispatch& dispatch = program_[index];
    if (index > 0 && (dispatch.waits_for_earlier || timed)) {
      list.barrier();
    }
    if (timed) {
      list.timestamp();
    }
    list.dispatch(*pipelines_[index], {device_parameters_.get(), first_words_[index] * kWordBytes},
                  dispatch.groups_x, dispatch.groups_y);
  }
  if (timed) {
    list.barrier();
    list.timestamp();
  }
  list.end();
}

void Executable::replay(Queue& queue, uint64_t heap_epoch) {
  Recording& recording = recordings_.at(runs_ % recordings_.size());
  device_->wait(recording.last_run);
  if (!recording.list) {
    recording.list = device_->create_command_list(0);
  }
  if (recording.heap_epoch != heap_epoch) {
    record(*recording.list, /*timed=*/false);
    recording.heap_epoch = heap_epoch;
  }
  recording.last_run = queue.submit_recorded(*recording.list, shared_from_this());
  ++counters().replays;
}

void Executable::profile(Queue& queue) {
  const std::shared_ptr<CommandList> list =
      device_->create_command_list(static_cast<uint32_t>(program_.size()) + 1);
  record(*list, /*timed=*/true);
  device_->wait(queue.submit_recorded(*list, list));
  const std::vector<double> times = list->timestamps_in_seconds();
  std::string report =
      cat("profile of ", program_.size(),
          " dispatches, one at a time: ", (times.back() - times.front()) * 1e6, " us");
  for (size_t index = 0; index < program_.size(); ++index) {
    report += cat("\n", program_[index].waits_for_earlier ? "| " : "  ",
                  (times[index + 1] - times[index]) * 1e6, " us ", program_[index].label);
  }
  log_line(report);
}

}  // namespace tfdml
