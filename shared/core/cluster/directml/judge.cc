#include "cluster/directml/judge.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "base/error.h"
#include "base/log.h"
#include "base/platform.h"
#include "device/directml/library.h"
#include "device/os.h"

namespace tfdml::directml {
namespace {

constexpr const char* kTrial = "trial";
constexpr uint64_t kMaxCacheBytes = uint64_t{1} << 20U;
constexpr size_t kRememberedVerdicts = 4096;
// What one process spends on timing. Later ones take up the products that are left.
constexpr std::chrono::seconds kBudget{60};
constexpr std::chrono::seconds kLongestSilence{60};
// Less work takes about as long as its dispatch does, whoever computes it.
constexpr double kMinMultiplyAdds = 1 << 22;

std::filesystem::path trial_program() {
  return core_directory() / ".." / "tfdml" / os::program_file_name("directml-trial");
}

std::vector<std::string> trial_products() {
  const WindowAxis axis{.input = 9, .output = 5, .taps = 3, .stride = 2, .pad_before = 1};
  const auto convolution = [&](Pass pass) { return Convolution{pass, {2, axis, axis}, 4, 8, 1}; };
  return {to_text(Product{.kind = MatMul{1, 24, 20, 16, false, true}, .bias = true}),
          to_text(Product{.kind = convolution(Pass::forward), .bias = true, .relu = true}),
          to_text(Product{convolution(Pass::input_gradient)}),
          to_text(Product{convolution(Pass::filter_gradient)})};
}

Verdict verdict_on(os::ChildProcess::Ending ending) {
  if (ending == os::ChildProcess::Ending::other) {
    return {Outcome::undecided, "the trial program ended early"};
  }
  return {Outcome::failed, ending == os::ChildProcess::Ending::crashed ? "it crashed" : "it hung"};
}

Verdict next_verdict(os::ChildProcess& child) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestSilence;
  const auto time_left = [&] {
    return std::chrono::ceil<std::chrono::milliseconds>(deadline -
                                                        std::chrono::steady_clock::now());
  };
  while (const std::optional<std::string> line = child.read_line(time_left())) {
    if (const std::optional<Verdict> verdict = parse_verdict(*line)) {
      return *verdict;
    }
  }
  return verdict_on(child.finish());
}

}  // namespace

Judge& Judge::of(const Adapter& adapter) {
  static std::mutex mutex;
  static auto* const judges = new std::map<uint32_t, std::unique_ptr<Judge>>();
  const std::scoped_lock lock(mutex);
  std::unique_ptr<Judge>& judge = (*judges)[adapter.api_index];
  if (!judge) {
    judge.reset(new Judge(adapter));
  }
  return *judge;
}

// The trial program holds the project's kernels, so a verdict also ends when they change.
Judge::Judge(const Adapter& adapter)
    : api_index_(adapter.api_index),
      identity_(cat(adapter.name, "\n", adapter.vendor_id, "\n", adapter.device_id, "\n",
                    adapter.driver_version, "\n", library_version(), "\n",
                    hash_file(trial_program()), "\n")),
      on_disk_(cache_directory("directml"), kMaxCacheBytes),
      in_memory_(kRememberedVerdicts),
      budget_(kBudget) {}

std::optional<Verdict> Judge::recall(const std::string& subject) {
  if (const Verdict* known = in_memory_.find(subject)) {
    return *known;
  }
  const auto stored = on_disk_.load(hash_text(identity_ + subject));
  if (!stored) {
    return std::nullopt;
  }
  std::optional<Verdict> verdict =
      parse_verdict({reinterpret_cast<const char*>(stored->data()), stored->size()});
  if (verdict) {
    in_memory_.insert(subject, *verdict);
  }
  return verdict;
}

void Judge::remember(const std::string& subject, const Verdict& verdict) {
  const std::string line = to_text(verdict);
  if (logging("debug")) {
    log_line(cat(subject, ": ", line));
  }
  in_memory_.insert(subject, verdict);
  if (verdict.outcome != Outcome::undecided) {
    on_disk_.store(hash_text(identity_ + subject), std::as_bytes(std::span(line)));
  }
}

size_t Judge::examine(std::span<const std::string> products, const OnVerdict& on_verdict) const {
  std::vector<std::string> arguments{cat(api_index_)};
  arguments.insert(arguments.end(), products.begin(), products.end());
  // The script may have changed its environment since this process made its choices.
  os::ChildProcess child(trial_program(), arguments,
                         {{"TFDML_BACKEND", "d3d12"},
                          {"TFDML_DIRECTML", "on"},
                          {"TF_DIRECTML_PATH", library().path.parent_path().string()}});
  size_t judged = 0;
  for (const std::string& product : products) {
    const Verdict verdict = next_verdict(child);
    ++judged;
    // After anything else the child's device may be in no state to judge more.
    if (!on_verdict(product, verdict) || !verdict.is_right()) {
      break;
    }
  }
  return judged;
}

Verdict Judge::trial() {
  Verdict overall{Outcome::right, "it passed the trial"};
  examine(trial_products(), [&](const std::string& product, const Verdict& verdict) {
    if (!verdict.is_right()) {
      overall = {verdict.outcome, cat(verdict.detail, " (", product, ")")};
    }
    return true;
  });
  remember(kTrial, overall);
  return overall;
}

Verdict Judge::run_trial() {
  const std::scoped_lock lock(mutex_);
  return trial();
}

bool Judge::passes_trial() {
  if (const std::optional<Verdict> known = recall(kTrial)) {
    return known->is_right();
  }
  const Verdict verdict = trial();
  if (!verdict.is_right()) {
    log_line(cat(to_text(verdict), ". Going on without it."));
  }
  return verdict.is_right();
}

void Judge::examine_within_budget(std::vector<Product> products) {
  std::ranges::stable_sort(products, std::greater(), multiply_adds);
  std::vector<std::string> texts;
  std::ranges::transform(products, std::back_inserter(texts),
                         [](const Product& product) { return to_text(product); });
  const Clock::time_point deadline = Clock::now() + budget_;
  for (size_t done = 0; done < texts.size() && Clock::now() < deadline;) {
    done += examine(std::span(texts).subspan(done),
                    [&](const std::string& product, const Verdict& verdict) {
                      remember(product, verdict);
                      return Clock::now() < deadline;
                    });
  }
  budget_ = deadline - Clock::now();
}

std::vector<bool> Judge::choose(std::span<const Product> products,
                                const std::function<void()>& before_timing) {
  const std::scoped_lock lock(mutex_);
  const auto is_large = [](const Product& product) {
    return multiply_adds(product) >= kMinMultiplyAdds;
  };
  std::vector<bool> chosen(products.size());
  if (std::ranges::none_of(products, is_large) || !passes_trial()) {
    return chosen;
  }

  std::vector<Product> unknown;
  std::set<std::string> seen;
  std::ranges::copy_if(products, std::back_inserter(unknown), [&](const Product& product) {
    const std::string text = to_text(product);
    return is_large(product) && seen.insert(text).second && !recall(text);
  });
  if (!unknown.empty() && budget_.count() > 0) {
    before_timing();
    examine_within_budget(std::move(unknown));
  }

  for (size_t index = 0; index < products.size(); ++index) {
    const Verdict* verdict = in_memory_.find(to_text(products[index]));
    chosen[index] = verdict != nullptr && verdict->outcome == Outcome::faster;
  }
  return chosen;
}

}  // namespace tfdml::directml
