#include "base/log.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <sstream>

#include "base/environment.h"
#include "base/text.h"

namespace tfdml {
namespace {

constexpr std::array<std::string_view, 3> kTopics{"debug", "profile", "shaders"};

std::vector<std::string> read_topics() {
  std::vector<std::string> topics;
  std::istringstream entries(environment_variable("TFDML_LOG"));
  for (std::string entry; std::getline(entries, entry, ',');) {
    if (std::ranges::count(kTopics, entry) == 0) {
      log_line(cat("TFDML_LOG lists \"", entry, "\", but its topics are ",
                   join({kTopics.begin(), kTopics.end()}, ", ")));
    }
    topics.push_back(entry);
  }
  return topics;
}

}  // namespace

void log_line(std::string_view message) {
  std::fputs(cat("tfdml: ", message, "\n").c_str(), stderr);
}

bool logging(std::string_view topic) {
  // Never destroyed, because other threads may still log while the process exits.
  static const auto* const topics = new std::vector<std::string>(read_topics());
  return std::ranges::count(*topics, topic) > 0;
}

}  // namespace tfdml
