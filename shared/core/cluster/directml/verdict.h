// What the trial program says about a product, as one line of its output.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tfdml::directml {

enum class Outcome : uint8_t {
  faster,     // Right, and enough faster than the project's kernels.
  right,      // But not known to be faster.
  wrong,      // It differs from the project's kernels.
  failed,     // It gave an error, crashed or hung.
  undecided,  // Something passing was in the way, such as a lack of memory.
};

struct Verdict {
  Outcome outcome = Outcome::undecided;
  std::string detail;

  bool is_right() const { return outcome == Outcome::faster || outcome == Outcome::right; }
};

std::string to_text(const Verdict& verdict);
// Nothing for any other line, such as a driver may print.
std::optional<Verdict> parse_verdict(std::string_view line);

}  // namespace tfdml::directml
