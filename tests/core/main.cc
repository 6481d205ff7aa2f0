// The suite "device" runs on the API that TFDML_BACKEND or the platform chooses. The others need no
// GPU. The Vulkan validation layer reports on standard output, which the caller must check.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

#include "support.h"

int main(int argc, char** argv) {
  // A cold cache, so that the compiler really runs, and the user's own is left alone.
  const tfdml::TemporaryFolder cache;
  setenv("TFDML_CACHE_DIR", cache.path().c_str(), /*replace=*/1);
  setenv("TFDML_ALLOW_SOFTWARE", "1", /*replace=*/0);
  return doctest::Context(argc, argv).run();
}
