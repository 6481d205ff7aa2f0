#include "kernels/dispatch_builder.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/error.h"
#include "device/device.h"
#include "kernels/hlsl_files.h"

namespace tfdml {
namespace {

// The layout that parameters.hlsli reads: a header, then one record per kernel.
constexpr size_t kRowWords = 4;
constexpr size_t kRecordWords = kParameterWindowBytes / sizeof(uint32_t) - kRowWords;

size_t record_words(const Kernel& kernel) {
  return round_up(kernel.parameters.size(), kRowWords);
}

// Looking up parameters slows a kernel a little, which only small ones win back.
bool worth_batching(const Kernel& kernel) {
  constexpr double kMaxBatchedCost = 64e6;
  return kernel.cost < kMaxBatchedCost;
}

void set_groups(Dispatch& dispatch, uint32_t groups) {
  dispatch.groups_y = ceil_div(groups, kMaxGroupsPerAxis);
  dispatch.groups_x = ceil_div(groups, dispatch.groups_y);
  dispatch.parameters[0] = groups;
  dispatch.parameters[1] = dispatch.groups_x;
}

}  // namespace

void DispatchBuilder::add(Dispatch dispatch) {
  dispatch.starts_submit = submit_cost_ > 0 && submit_cost_ + dispatch.cost > max_cost_;
  submit_cost_ = (dispatch.starts_submit ? 0 : submit_cost_) + dispatch.cost;
  program_.push_back(std::move(dispatch));
}

void DispatchBuilder::add_in_pieces(const Dispatch& whole) {
  const uint32_t groups = whole.parameters[0];
  const size_t record_size = whole.parameters[3] * kRowWords;
  const double affordable = std::floor(max_cost_ / whole.cost * groups);
  const auto most = static_cast<uint32_t>(std::clamp<double>(affordable, 1, groups));
  const uint32_t step = ceil_div(groups, ceil_div(groups, most));
  for (uint32_t first = 0; first < groups; first += step) {
    const uint32_t count = std::min(step, groups - first);
    Dispatch piece = whole;
    set_groups(piece, count);
    for (size_t record = kRowWords; record < piece.parameters.size(); record += record_size) {
      piece.parameters[record] -= first;
    }
    piece.cost = whole.cost * count / groups;
    piece.waits_for_earlier = whole.waits_for_earlier && first == 0;
    add(std::move(piece));
  }
}

void DispatchBuilder::add_level(const std::vector<Kernel>& kernels) {
  std::vector<std::vector<const Kernel*>> batches;
  std::unordered_map<std::string_view, size_t> open_batches;
  for (const Kernel& kernel : kernels) {
    expect(record_words(kernel) <= kRecordWords, "a kernel has too many parameters");
    const auto open = open_batches.find(kernel.source);
    if (worth_batching(kernel) && open != open_batches.end() &&
        batches[open->second].size() < kRecordWords / record_words(kernel)) {
      batches[open->second].push_back(&kernel);
      continue;
    }
    if (worth_batching(kernel)) {
      open_batches[kernel.source] = batches.size();
    }
    batches.push_back({&kernel});
  }

  const size_t first = program_.size();
  for (const std::vector<const Kernel*>& batch : batches) {
    Dispatch dispatch = dispatch_of(batch);
    dispatch.waits_for_earlier = program_.size() == first;
    add_in_pieces(dispatch);
  }
}

Dispatch DispatchBuilder::dispatch_of(std::span<const Kernel* const> batch) {
  const Kernel& first = *batch.front();
  Dispatch dispatch;
  dispatch.source = shader_source(first, batch.size() > 1);
  dispatch.label = batch.size() > 1 ? cat(batch.size(), " like ", first.label) : first.label;

  std::vector<uint32_t>& words = dispatch.parameters;
  words.resize(kRowWords);
  uint32_t groups = 0;
  for (const Kernel* kernel : batch) {
    const auto record = static_cast<uint32_t>(words.size());
    words.insert(words.end(), kernel->parameters.begin(), kernel->parameters.end());
    words.resize(record + record_words(first));
    words[record] = groups;
    for (const BufferUse& use : kernel->buffers) {
      const Location location = locate_(use);
      dispatch.relocations.push_back({record + use.word, location.slot, location.offset});
    }
    groups += static_cast<uint32_t>(kernel->groups);
    dispatch.cost += kernel->cost;
    dispatch.origins.insert(dispatch.origins.end(), kernel->origins.begin(), kernel->origins.end());
  }

  set_groups(dispatch, groups);
  words[2] = static_cast<uint32_t>(batch.size());
  words[3] = static_cast<uint32_t>(record_words(first) / kRowWords);
  return dispatch;
}

std::shared_ptr<const std::string> DispatchBuilder::shader_source(const Kernel& kernel,
                                                                  bool batched) {
  const std::string switches = cat("#define BATCHED ", batched ? 1 : 0, "\n#define IN_PLACE ",
                                   kernel.in_place ? 1 : 0, "\n");
  std::shared_ptr<const std::string>& source = sources_[switches + kernel.source];
  if (!source) {
    const bool random = kernel.source.find("random_") != std::string::npos;
    source = std::make_shared<const std::string>(
        cat(switches, hlsl_file("parameters.hlsli"), hlsl_file("memory.hlsli"),
            hlsl_file("scalar_math.hlsli"), random ? hlsl_file("random.hlsli") : "", kernel.source,
            hlsl_file("main.hlsli")));
  }
  return source;
}

}  // namespace tfdml
