#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "base/error.h"
#include "device/device.h"

namespace tfdml {

// Throws `cause` again, as an error that the device does not recover from.
[[noreturn]] void fail_with_lost_work(const Error& cause);

// The open command list, the upload memory behind it, and what is in flight. Everything it holds is
// bounded, so the host waits when it runs too far ahead. Not thread-safe.
class Queue {
 public:
  static constexpr size_t kMaxStagedBytes = size_t{4} << 20U;

  explicit Queue(Device& device) : device_(&device) {}

  // Upload memory for a command that is recorded next. This may submit the open list.
  BufferOffset stage(size_t bytes);

  // The open list. With `barrier`, the next commands see all earlier work.
  CommandList& open(bool barrier = true);

  // Copies through upload memory, so the caller's bytes are free at once.
  void upload(BufferOffset target, std::span<const std::byte> bytes);

  // Keeps an object alive until the open list, or the next one submitted, has finished.
  void retain(std::shared_ptr<const void> object);

  // Counts work in the open list, and submits it once there is enough to keep the device busy.
  void account(size_t dispatches, double cost);

  // Both return a ticket that covers all work so far. Uploads share the recorded list's submit.
  Ticket flush();
  Ticket submit_recorded(CommandList& list, std::shared_ptr<const void> owner);

  // Rises whenever dispatches have been queued.
  uint64_t progress() const { return progress_; }

  // Whether all that was submitted has finished.
  bool is_idle() const { return device_->completed() >= last_ticket_; }

  // Waits for all work, and frees the lists and upload memory that the queue can do without.
  void shrink();

 private:
  struct Submission {
    Ticket ticket = 0;
    std::unique_ptr<CommandList> list;
    std::vector<std::shared_ptr<const void>> retained;
    bool has_only_uploads = true;
  };

  struct Page {
    std::unique_ptr<Buffer> buffer;
    Ticket last_use = 0;
  };

  CommandList& open_for_uploads(bool barrier);
  // Submits the open list and then `recorded`, of which one may be missing.
  void submit(CommandList* recorded);
  bool add_page();
  void turn_page();
  void add_spare_list();
  void retire();

  Device* device_;
  Ticket last_ticket_ = 0;
  uint64_t progress_ = 0;
  Submission open_;
  size_t open_dispatches_ = 0;
  double open_cost_ = 0;
  std::deque<Submission> in_flight_;
  std::vector<std::unique_ptr<CommandList>> spare_lists_;
  std::deque<Page> pages_;  // Oldest first; the last is being filled.
  size_t page_used_ = 0;
};

}  // namespace tfdml
