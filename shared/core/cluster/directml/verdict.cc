#include "cluster/directml/verdict.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace tfdml::directml {
namespace {

constexpr std::array<std::string_view, 5> kOpenings{
    "DirectML is faster: ", "DirectML is right: ", "DirectML is wrong: ", "DirectML failed: ",
    "DirectML was not judged: "};

}  // namespace

std::string to_text(const Verdict& verdict) {
  std::string line = cat(kOpenings.at(static_cast<size_t>(verdict.outcome)), verdict.detail);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

std::optional<Verdict> parse_verdict(std::string_view line) {
  for (size_t index = 0; index < kOpenings.size(); ++index) {
    const std::string_view opening = kOpenings.at(index);
    if (line.starts_with(opening)) {
      return Verdict{static_cast<Outcome>(index), std::string(line.substr(opening.size()))};
    }
  }
  return std::nullopt;
}

}  // namespace tfdml::directml
