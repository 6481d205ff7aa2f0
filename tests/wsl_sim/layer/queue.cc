#include "queue.h"

#include <sys/eventfd.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "command_list.h"

namespace wsl_sim {

// Turns fence values that the program has seen into submissions that it knows to have ended.
class Fence::Signals {
 public:
  explicit Signals(std::shared_ptr<Timeline> timeline) : timeline_(std::move(timeline)) {}

  // Returns the submission that the value stands for.
  uint64_t expect(uint64_t value) {
    const std::lock_guard lock(mutex_);
    if (value <= last_value_) {
      not_simulated("a fence value that does not rise");
    }
    last_value_ = value;
    return submissions_by_value_[value] = timeline_->submitted;
  }

  void see(uint64_t value) {
    const std::lock_guard lock(mutex_);
    last_seen_ = std::max(last_seen_, value);
    const auto unseen = submissions_by_value_.upper_bound(value);
    if (unseen != submissions_by_value_.begin()) {
      timeline_->see_complete(std::prev(unseen)->second);
      submissions_by_value_.erase(submissions_by_value_.begin(), unseen);
    }
  }

  uint64_t last_expected() {
    const std::lock_guard lock(mutex_);
    return last_value_;
  }

  uint64_t last_seen() {
    const std::lock_guard lock(mutex_);
    return last_seen_;
  }

  void add_event(int descriptor) {
    const std::lock_guard lock(mutex_);
    events_.insert(descriptor);
  }

  void set_event(int descriptor) {
    const std::lock_guard lock(mutex_);
    events_.extract(descriptor);
    require(eventfd_write(descriptor, 1) == 0, "the event of a fence is not an open eventfd");
  }

  void set_all_events() {
    const std::lock_guard lock(mutex_);
    for (const int descriptor : events_) {
      eventfd_write(descriptor, 1);
    }
  }

 private:
  std::shared_ptr<Timeline> timeline_;
  std::mutex mutex_;
  uint64_t last_value_ = 0;
  uint64_t last_seen_ = 0;
  std::multiset<int> events_;  // Those that wait to be set.
  std::map<uint64_t, uint64_t> submissions_by_value_;
};

void Fence::list_methods(Methods& methods) {
  methods.add<&Fence::completed_value>(&ID3D12Fence::GetCompletedValue);
  methods.add<&Fence::set_event_on_completion>(&ID3D12Fence::SetEventOnCompletion);
}

Fence::Fence(Vkd3dObject<ID3D12Fence> inner, const DeviceState& device)
    : inner_(std::move(inner)),
      lifetime_(device.timeline, "a fence"),
      signals_(std::make_shared<Signals>(device.timeline)) {
  on_removal([signals = signals_] { signals->set_all_events(); });
}

void Fence::expect(uint64_t value) {
  lifetime_.dependency()->use_in(signals_->expect(value));
}

UINT64 Fence::completed_value() {
  if (FAILED(removed_reason())) {
    // The program may now release everything, so vkd3d must have finished with it.
    inner_.call(&ID3D12Fence::SetEventOnCompletion, signals_->last_expected(), nullptr);
    signals_->see(UINT64_MAX);
    return UINT64_MAX;
  }
  // However fast the GPU is, the program must get as far as the wait.
  if (is_due(Point::wait)) {
    return signals_->last_seen();
  }
  const UINT64 value = inner_.call(&ID3D12Fence::GetCompletedValue);
  signals_->see(value);
  return value;
}

HRESULT Fence::set_event_on_completion(UINT64 value, HANDLE event) {
  if (const HRESULT fault = meet(Point::wait); FAILED(fault)) {
    return fault;
  }
  if (event == nullptr) {
    const HRESULT result = inner_.call(&ID3D12Fence::SetEventOnCompletion, value, nullptr);
    if (SUCCEEDED(result)) {
      signals_->see(value);
    }
    return result;
  }
  // Under WSL an event is an eventfd.
  const int descriptor = static_cast<int>(reinterpret_cast<intptr_t>(event));
  signals_->add_event(descriptor);
  HANDLE inner_event = make_vkd3d_event([signals = signals_, value, descriptor] {
    signals->see(value);
    signals->set_event(descriptor);
  });
  return inner_.call(&ID3D12Fence::SetEventOnCompletion, value, inner_event);
}

void CommandQueue::list_methods(Methods& methods) {
  methods.add<&CommandQueue::execute>(&ID3D12CommandQueue::ExecuteCommandLists);
  methods.add<&CommandQueue::signal>(&ID3D12CommandQueue::Signal);
  methods.add<&CommandQueue::timestamp_frequency>(&ID3D12CommandQueue::GetTimestampFrequency);
}

CommandQueue::CommandQueue(Vkd3dObject<ID3D12CommandQueue> inner, const DeviceState& device,
                           D3D12_COMMAND_LIST_TYPE type)
    : inner_(std::move(inner)),
      timeline_(device.timeline),
      lifetime_(device.timeline, "a command queue"),
      type_(type) {}

void CommandQueue::execute(UINT count, ID3D12CommandList* const* lists) {
  meet(Point::submit);
  if (!gpu_accepts_work()) {
    return;
  }
  const uint64_t submission = ++timeline_->submitted;
  std::vector<ID3D12CommandList*> inner_lists;
  for (UINT index = 0; index < count; ++index) {
    CommandList& list = CommandList::from(lists[index]);
    list.submit(type_, submission, /*is_last=*/index + 1 == count);
    inner_lists.push_back(list.inner());
  }
  lifetime_.dependency()->use_in(submission);
  inner_.call(&ID3D12CommandQueue::ExecuteCommandLists, count, inner_lists.data());
}

HRESULT CommandQueue::signal(ID3D12Fence* fence, UINT64 value) {
  if (!gpu_accepts_work()) {
    return S_OK;  // The loss shows only in the fence.
  }
  Fence::from(fence).expect(value);
  return inner_.call(&ID3D12CommandQueue::Signal, Fence::from(fence).inner(), value);
}

HRESULT CommandQueue::timestamp_frequency(UINT64* frequency) {
  const HRESULT status = inner_.call(&ID3D12CommandQueue::GetTimestampFrequency, frequency);
  *frequency = static_cast<UINT64>(static_cast<double>(*frequency) / timeline_->time_scale);
  return status;
}

}  // namespace wsl_sim
