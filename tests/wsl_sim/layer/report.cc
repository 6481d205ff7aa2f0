#include "report.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>

namespace wsl_sim {

void abort_with(const std::string& message) {
  std::fprintf(stderr, "wsl-sim: %s\n", message.c_str());
  if (const char* log = std::getenv("WSL_SIM_LOG")) {
    std::ofstream(log, std::ios::app) << "wsl-sim: " << message << '\n';
  }
  std::abort();
}

}  // namespace wsl_sim
