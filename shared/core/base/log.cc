#include "base/log.h"

#include <cstdio>
#include <cstdlib>

#include "base/text.h"

namespace tfdml {

void log_line(std::string_view message) {
  std::fputs(cat("tfdml: ", message, "\n").c_str(), stderr);
}

bool logging(std::string_view topic) {
  const char* topics = std::getenv("TFDML_LOG");
  return topics != nullptr && cat(",", topics, ",").find(cat(",", topic, ",")) != std::string::npos;
}

}  // namespace tfdml
