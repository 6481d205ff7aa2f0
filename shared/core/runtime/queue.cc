#include "runtime/queue.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/arithmetic.h"
#include "base/counters.h"
#include "device/common.h"

namespace tfdml {
namespace {

constexpr size_t kMaxPages = 24;
constexpr size_t kMaxInFlight = 16;
constexpr size_t kDispatchesPerSubmit = 256;
constexpr double kCostPerSubmit = 64e6;

// A page that the open list may use has no ticket yet.
constexpr Ticket kStillOpen = UINT64_MAX;

}  // namespace

void fail_with_lost_work(const Error& cause) {
  if (cause.code() != ErrorCode::resource_exhausted) {
    throw cause;
  }
  fail_for_good(cat(cause.what(), ", with work half done"));
}

BufferOffset Queue::stage(size_t bytes) {
  expect(bytes <= kMaxStagedBytes, "staging ", bytes, " bytes at once");
  if (pages_.empty()) {
    // A page is in use when it fills, so every run comes to need a second one.
    add_page();
    add_page();
  }
  if (page_used_ + bytes > kMaxStagedBytes) {
    turn_page();
  }
  pages_.back().last_use = kStillOpen;
  const BufferOffset place{pages_.back().buffer.get(), page_used_};
  page_used_ += round_up(bytes, kParameterAlignment);
  return place;
}

// False if memory is short and the pages that exist must do.
bool Queue::add_page() {
  try {
    const size_t bytes = kMaxStagedBytes + kParameterWindowBytes;
    pages_.push_back({device_->create_buffer(BufferKind::upload, bytes)});
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::resource_exhausted || pages_.empty()) {
      throw;
    }
    return false;
  }
}

void Queue::turn_page() {
  const bool oldest_is_free = pages_.front().last_use <= device_->completed();
  if (oldest_is_free || pages_.size() == kMaxPages || !add_page()) {
    if (pages_.front().last_use == kStillOpen) {
      flush();
    }
    device_->wait(std::min(pages_.front().last_use, last_ticket_));
    pages_.push_back(std::move(pages_.front()));
    pages_.pop_front();
  }
  page_used_ = 0;
}

void Queue::add_spare_list() {
  try {
    spare_lists_.push_back(device_->create_command_list(0));
  } catch (const Error&) {
    // If memory is short, a list that is in flight will do.
    device_->wait(last_ticket_);
    retire();
    if (spare_lists_.empty()) {
      throw;
    }
  }
}

CommandList& Queue::open(bool barrier) {
  CommandList& list = open_for_uploads(barrier);
  open_.has_only_uploads = false;
  return list;
}

CommandList& Queue::open_for_uploads(bool barrier) {
  if (open_.list) {
    if (barrier) {
      open_.list->barrier();
    }
    return *open_.list;
  }
  retire();
  if (spare_lists_.empty()) {
    add_spare_list();
  }
  spare_lists_.back()->begin();
  open_.list = std::move(spare_lists_.back());
  spare_lists_.pop_back();
  return *open_.list;
}

void Queue::upload(BufferOffset target, std::span<const std::byte> bytes) {
  for (size_t done = 0; done < bytes.size(); done += kMaxStagedBytes) {
    const size_t count = std::min(bytes.size() - done, kMaxStagedBytes);
    const BufferOffset place = stage(count);
    std::memcpy(place.buffer->mapped() + place.offset, &bytes[done], count);
    CommandList& list = open_for_uploads(/*barrier=*/done == 0);
    list.copy({target.buffer, target.offset + done}, place, count);
  }
}

void Queue::retain(std::shared_ptr<const void> object) {
  open_.retained.push_back(std::move(object));
}

void Queue::account(size_t dispatches, double cost) {
  ++progress_;
  open_dispatches_ += dispatches;
  open_cost_ += cost;
  if (open_dispatches_ >= kDispatchesPerSubmit || open_cost_ >= kCostPerSubmit) {
    flush();
  }
}

Ticket Queue::flush() {
  if (open_.list) {
    submit(nullptr);
  }
  return last_ticket_;
}

Ticket Queue::submit_recorded(CommandList& list, std::shared_ptr<const void> owner) {
  if (!open_.has_only_uploads) {
    flush();
  }
  retire();
  retain(std::move(owner));
  submit(&list);
  ++progress_;
  return last_ticket_;
}

void Queue::shrink() {
  device_->wait(flush());
  retire();
  // One of each stays, so that work can always go on.
  spare_lists_.resize(std::min<size_t>(spare_lists_.size(), 1));
  while (pages_.size() > 1) {
    pages_.pop_front();
  }
}

void Queue::submit(CommandList* recorded) {
  Submission submission = std::exchange(open_, {});
  open_dispatches_ = 0;
  open_cost_ = 0;
  std::vector<CommandList*> lists = {submission.list.get(), recorded};
  std::erase(lists, nullptr);
  try {
    if (submission.list) {
      submission.list->end();
    }
    last_ticket_ = device_->submit(lists);
  } catch (const Error& error) {
    if (submission.list) {
      fail_with_lost_work(error);
    }
    throw;
  }
  ++counters().submits;
  submission.ticket = last_ticket_;
  in_flight_.push_back(std::move(submission));
  for (Page& page : pages_) {
    page.last_use = std::min(page.last_use, last_ticket_);
  }
}

void Queue::retire() {
  if (in_flight_.size() >= kMaxInFlight) {
    device_->wait(in_flight_.front().ticket);
  }
  const Ticket completed = device_->completed();
  while (!in_flight_.empty() && in_flight_.front().ticket <= completed) {
    if (in_flight_.front().list) {
      spare_lists_.push_back(std::move(in_flight_.front().list));
    }
    in_flight_.pop_front();
  }
}

}  // namespace tfdml
