#include "runtime/executable.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "base/arithmetic.h"
#include "base/counters.h"
#include "base/log.h"
#include "base/text.h"
#include "runtime/trace.h"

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
  std::unordered_set<const Operator*> distinct;
  for (const Dispatch& dispatch : program_) {
    if (dispatch.directml) {
      operator_indices_.push_back(first_words_.size());
      if (distinct.insert(dispatch.directml.get()).second) {
        uninitialized_.push_back(dispatch.directml);
      }
    }
    parameters_.resize(round_up(parameters_.size(), kParameterAlignment / kWordBytes));
    first_words_.push_back(parameters_.size());
    parameters_.insert(parameters_.end(), dispatch.parameters.begin(), dispatch.parameters.end());
  }

  size_t begin = 0;
  for (size_t end = 1; end <= program_.size(); ++end) {
    if (end == program_.size() || program_[end].starts_submit) {
      recordings_[0].push_back({begin, end});
      recordings_[1].push_back({begin, end});
      timed_recordings_.push_back({begin, end, /*timed=*/true});
      begin = end;
    }
  }
}

void Executable::run(Queue& queue, std::span<const Address> slots, uint64_t heap_epoch) {
  static const bool profiling = logging("profile");
  if (program_.empty()) {
    return;
  }
  ++runs_;
  counters().dispatches += program_.size();
  counters().directml_dispatches += operator_indices_.size();
  if (tracing()) {
    add_to_trace(program_, slots, run_timed(queue, slots, heap_epoch));
    return;
  }
  if (profiling && runs_ == kProfiledRun) {
    log_profile(run_timed(queue, slots, heap_epoch));
    return;
  }
  initialize_operators(queue);
  if (runs_ == 1 || program_.size() < kMinReplayedDispatches) {
    patch(slots);
    append(queue);
    return;
  }
  upload_parameters(queue, slots);
  for (Recording& recording : recordings_.at(runs_ % recordings_.size())) {
    replay(queue, recording, heap_epoch);
  }
  ++counters().replays;
}

std::vector<double> Executable::run_timed(Queue& queue, std::span<const Address> slots,
                                          uint64_t heap_epoch) {
  initialize_operators(queue);
  upload_parameters(queue, slots);
  for (Recording& recording : timed_recordings_) {
    replay(queue, recording, heap_epoch);
  }
  std::vector<double> times;
  for (const Recording& recording : timed_recordings_) {
    device_->wait(recording.last_run);
    const std::vector<double> own = recording.list->timestamps_in_seconds();
    times.insert(times.end(), own.begin() + (times.empty() ? 0 : 1), own.end());
  }
  return times;
}

void Executable::initialize_operators(Queue& queue) {
  for (; !uninitialized_.empty(); uninitialized_.pop_back()) {
    CommandList& list = queue.open(/*barrier=*/false);
    queue.retain(uninitialized_.back());
    list.initialize(*uninitialized_.back());
  }
}

void Executable::patch(std::span<const Address> slots) {
  uploaded_slots_.clear();
  for (size_t index = 0; index < program_.size(); ++index) {
    for (const Relocation& relocation : program_[index].relocations) {
      const Address address = slots[relocation.slot] + relocation.offset;
      parameters_[first_words_[index] + relocation.word] = address.heap;
      parameters_[first_words_[index] + relocation.word + 1] = address.offset;
    }
  }
}

OperatorPlaces Executable::operator_places(size_t index) const {
  OperatorPlaces places;
  std::memcpy(&places, &parameters_[first_words_[index]], sizeof(places));
  return places;
}

void Executable::append(Queue& queue) {
  for (size_t index = 0; index < program_.size(); ++index) {
    const Dispatch& dispatch = program_[index];
    if (dispatch.directml) {
      queue.open(dispatch.waits_for_earlier).execute(*dispatch.directml, operator_places(index));
      queue.retain(dispatch.directml);
    } else {
      const size_t bytes = dispatch.parameters.size() * kWordBytes;
      const BufferOffset place = queue.stage(bytes);
      std::memcpy(place.buffer->mapped() + place.offset, &parameters_[first_words_[index]], bytes);
      CommandList& list = queue.open(dispatch.waits_for_earlier);
      list.dispatch(*pipelines_[index], place, dispatch.groups_x, dispatch.groups_y);
      queue.retain(pipelines_[index]);
    }
    queue.account(1, dispatch.cost);
  }
}

void Executable::upload_parameters(Queue& queue, std::span<const Address> slots) {
  if (std::ranges::equal(slots, uploaded_slots_)) {
    return;
  }
  patch(slots);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(parameters_));
  if (!device_parameters_) {
    device_parameters_ =
        device_->create_buffer(BufferKind::parameters, bytes.size() + kParameterWindowBytes);
  }
  queue.upload({device_parameters_.get(), 0}, bytes);
  queue.retain(shared_from_this());
  uploaded_slots_.assign(slots.begin(), slots.end());
}

void Executable::record(const Recording& recording) const {
  CommandList& list = *recording.list;
  const bool timed = recording.timed;
  list.begin();
  for (size_t index = recording.begin; index < recording.end; ++index) {
    const Dispatch& dispatch = program_[index];
    if (index > recording.begin && (dispatch.waits_for_earlier || timed)) {
      list.barrier();
    }
    if (timed) {
      list.timestamp();
    }
    if (dispatch.directml) {
      list.execute(*dispatch.directml, operator_places(index));
    } else {
      const BufferOffset parameters{device_parameters_.get(), first_words_[index] * kWordBytes};
      list.dispatch(*pipelines_[index], parameters, dispatch.groups_x, dispatch.groups_y);
    }
  }
  if (timed) {
    list.barrier();
    list.timestamp();
  }
  list.end();
}

void Executable::replay(Queue& queue, Recording& recording, uint64_t heap_epoch) {
  device_->wait(recording.last_run);
  if (!recording.list) {
    const size_t timestamps = recording.timed ? recording.end - recording.begin + 1 : 0;
    recording.list = device_->create_command_list(static_cast<uint32_t>(timestamps));
  }
  if (recording.heap_epoch != heap_epoch) {
    record(recording);
    recording.heap_epoch = heap_epoch;
  }
  // Shaders find their tensors through the parameters, but operators through descriptors.
  size_t position = 0;
  for (const size_t index : operator_indices_) {
    if (index >= recording.begin && index < recording.end) {
      recording.list->rebind(position++, operator_places(index));
    }
  }
  recording.last_run = queue.submit_recorded(*recording.list, shared_from_this());
}

void Executable::log_profile(const std::vector<double>& times) const {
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
