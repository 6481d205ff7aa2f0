#include "base/bounds_check.h"

#include <string>

#include "base/environment.h"
#include "base/log.h"
#include "base/text.h"

namespace tfdml {
namespace {

bool read_setting() {
  const std::string value = environment_variable("TFDML_CHECK_BOUNDS");
  if (!value.empty() && value != "0" && value != "1") {
    log_line(cat("ignoring TFDML_CHECK_BOUNDS, which must be 0 or 1, not \"", value, "\""));
  }
  return value == "1";
}

}  // namespace

bool checks_bounds() {
  static const bool chosen = read_setting();
  return chosen;
}

}  // namespace tfdml
