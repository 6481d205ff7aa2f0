// directml-trial ADAPTER PRODUCT...
//
// Prints a verdict on DirectML for each product, one to a line. ADAPTER is a position in the
// Direct3D 12 list. The core starts this program so that a fault in DirectML ends only this one.
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "base/error.h"
#include "device/backend.h"
#include "device/os.h"
#include "trial/examiner.h"

namespace tfdml::directml {
namespace {

void print(const Verdict& verdict) {
  // A driver may have left a line unfinished.
  std::cout << '\n' << to_text(verdict) << '\n' << std::flush;
}

Adapter find_adapter(const std::string& position) {
  for (const Adapter& adapter : d3d12_backend().list_adapters()) {
    if (cat(adapter.api_index) == position) {
      return adapter;
    }
  }
  fail(ErrorCode::not_found, "there is no adapter ", position);
}

// Does not return: Direct3D 12 crashes under WSL when it is released during exit.
[[noreturn]] void run(const std::vector<std::string>& arguments) {
  os::end_with_parent();
  try {
    require(arguments.size() > 1, "give an adapter's position and at least one product");
    Examiner examiner(find_adapter(arguments.front()));
    for (size_t index = 1; index < arguments.size(); ++index) {
      print(examiner.examine(parse_product(arguments[index])));
    }
    std::_Exit(EXIT_SUCCESS);
  } catch (const std::exception& error) {
    print({Outcome::undecided, error.what()});
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace
}  // namespace tfdml::directml

int main(int argc, char** argv) {
  tfdml::directml::run({argv + 1, argv + argc});
}
