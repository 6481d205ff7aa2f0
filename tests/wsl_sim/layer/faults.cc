#include "faults.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <sstream>
#include <vector>

#include "report.h"

namespace wsl_sim {
namespace {

enum class Action : uint8_t { fail, remove, stall };

struct Effect {
  Action action;
  HRESULT code;
};

struct Fault {
  Effect effect;
  Point point;
  uint64_t skip;
  uint64_t times;
};

template <class Value>
Value look_up(const std::map<std::string, Value>& values, const std::string& name) {
  if (!values.contains(name)) {
    not_simulated("\"", name, "\" in a fault");
  }
  return values.at(name);
}

Effect effect_named(const std::string& name) {
  return look_up<Effect>({{"hung", {Action::remove, DXGI_ERROR_DEVICE_HUNG}},
                          {"reset", {Action::remove, DXGI_ERROR_DEVICE_RESET}},
                          {"removed", {Action::remove, DXGI_ERROR_DEVICE_REMOVED}},
                          {"stall", {Action::stall, S_OK}},
                          {"out-of-memory", {Action::fail, E_OUTOFMEMORY}},
                          {"other-out-of-memory", {Action::fail, static_cast<HRESULT>(0x80000002)}},
                          {"fail", {Action::fail, E_FAIL}}},
                         name);
}

Point point_named(const std::string& name) {
  return look_up<Point>({{"record", Point::record},
                         {"copy", Point::copy},
                         {"close", Point::close},
                         {"submit", Point::submit},
                         {"wait", Point::wait},
                         {"allocate", Point::allocate},
                         {"list", Point::list},
                         {"pipeline", Point::pipeline}},
                        name);
}

uint64_t read_count(std::istream& words, uint64_t count) {
  if (!(words >> std::ws).eof() && !(words >> count)) {
    not_simulated("a fault with a count that is not a number");
  }
  return count;
}

class Faults {
 public:
  Faults() {
    const char* given = std::getenv("WSL_SIM_FAULTS");
    std::istringstream descriptions(given == nullptr ? "" : given);
    for (std::string description; descriptions >> description;) {
      inject(description);
    }
  }

  void inject(std::string description) {
    std::ranges::replace(description, ':', ' ');
    std::istringstream words(description);
    std::string effect;
    std::string point;
    words >> effect >> point;
    const std::lock_guard lock(mutex_);
    if (point == "now") {
      strike(effect_named(effect));
      return;
    }
    const uint64_t skip = read_count(words, 0);
    waiting_.push_back({effect_named(effect), point_named(point), skip, read_count(words, 1)});
    ever_injected_ = true;
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    waiting_.clear();
  }

  uint64_t pending() {
    const std::lock_guard lock(mutex_);
    uint64_t total = 0;
    for (const Fault& fault : waiting_) {
      total += fault.times;
    }
    return total;
  }

  HRESULT meet(Point point) {
    if (!ever_injected_) {
      return S_OK;
    }
    const std::lock_guard lock(mutex_);
    for (Fault& fault : waiting_) {
      if (fault.point != point || fault.times == 0) {
        continue;
      }
      if (fault.skip == 0) {
        --fault.times;
        return strike(fault.effect);
      }
      --fault.skip;
    }
    return S_OK;
  }

  bool is_due(Point point) {
    if (!ever_injected_) {
      return false;
    }
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(waiting_, [&](const Fault& fault) {
      return fault.point == point && fault.skip == 0 && fault.times > 0;
    });
  }

  void on_removal(std::function<void()> action) {
    const std::lock_guard lock(mutex_);
    removal_actions_.push_back(std::move(action));
  }

  HRESULT removed_reason() const { return removed_reason_; }
  bool stalled() const { return stalled_; }

 private:
  HRESULT strike(Effect effect) {
    if (effect.action == Action::fail) {
      return effect.code;
    }
    stalled_ = true;
    if (effect.action == Action::remove && removed_reason_ == S_OK) {
      removed_reason_ = effect.code;
      for (const std::function<void()>& action : removal_actions_) {
        action();
      }
    }
    return S_OK;
  }

  std::mutex mutex_;
  std::vector<Fault> waiting_;
  std::vector<std::function<void()>> removal_actions_;
  std::atomic<bool> ever_injected_ = false;  // Spares other programs the lock.
  std::atomic<bool> stalled_ = false;
  std::atomic<HRESULT> removed_reason_ = S_OK;
};

Faults& faults() {
  // Never destroyed, because other threads may still call in while the process exits.
  static auto* const all = new Faults();
  return *all;
}

std::atomic<bool> core_unloaded = false;

}  // namespace

void inject(const std::string& description) {
  faults().inject(description);
}

void clear_faults() {
  faults().clear();
}

uint64_t pending_faults() {
  return faults().pending();
}

HRESULT meet(Point point) {
  const HRESULT result = faults().meet(point);
  return FAILED(removed_reason()) ? DXGI_ERROR_DEVICE_REMOVED : result;
}

bool is_due(Point point) {
  return faults().is_due(point);
}

HRESULT removed_reason() {
  return faults().removed_reason();
}

bool gpu_accepts_work() {
  return !faults().stalled();
}

void on_removal(std::function<void()> action) {
  faults().on_removal(std::move(action));
}

void unload_core_at_exit() {
  static std::once_flag once;
  std::call_once(once, [] { std::atexit([] { core_unloaded = true; }); });
}

bool core_is_unloaded() {
  return core_unloaded;
}

}  // namespace wsl_sim
