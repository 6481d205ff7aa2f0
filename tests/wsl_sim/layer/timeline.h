// Tracks what the GPU may still be using.
//
// Work is in flight until the program has seen a later fence value, not just until it has ended.
// A missing wait is therefore caught on every run, however fast the GPU is.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

namespace wsl_sim {

// Counts the submissions of a device's one queue.
struct Timeline {
  std::atomic<uint64_t> submitted = 0;
  std::atomic<uint64_t> seen_complete = 0;
  std::atomic<double> time_scale = 1;  // Of the last submission.

  void see_complete(uint64_t submission);
};

// Something that recorded commands depend on. It outlives the COM object that it stands for.
class Dependency {
 public:
  Dependency(std::shared_ptr<Timeline> timeline, std::string name);

  const std::string& name() const { return name_; }
  uint64_t version() const { return version_; }
  const char* last_change() const { return last_change_; }
  bool in_flight() const { return last_submission_ > timeline_->seen_complete; }

  void use_in(uint64_t submission) { last_submission_ = submission; }

  // Makes all lists recorded so far with it unfit to run. `how` reads like "released".
  void change(const char* how);

 private:
  std::shared_ptr<Timeline> timeline_;
  std::string name_;
  std::atomic<uint64_t> last_submission_ = 0;
  std::atomic<uint64_t> version_ = 0;
  std::atomic<const char*> last_change_ = "";
};

// The dependency of a COM object, which ends with the object. Declare it after the Vkd3dObject, so
// that the check comes before vkd3d frees anything.
class Lifetime {
 public:
  Lifetime(std::shared_ptr<Timeline> timeline, std::string name)
      : dependency_(std::make_shared<Dependency>(std::move(timeline), std::move(name))) {}
  Lifetime(const Lifetime&) = delete;
  ~Lifetime() { dependency_->change("released"); }

  const std::shared_ptr<Dependency>& dependency() const { return dependency_; }

 private:
  std::shared_ptr<Dependency> dependency_;
};

}  // namespace wsl_sim
