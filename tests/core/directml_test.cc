// What needs no DirectML library: the search for one, and what an operator may stand for.
#include <fstream>

#include "cluster/directml/matching.h"
#include "device/directml/library.h"
#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/products.h"
#include "support.h"

namespace tfdml::directml {
namespace {

// The search only looks at names, so empty files do.
struct Folders {
  Folders() {
    for (const TemporaryFolder* folder : {&chosen, &wheel, &system}) {
      std::ofstream(file_in(*folder)).flush();
    }
  }

  static std::filesystem::path file_in(const TemporaryFolder& folder) {
    return folder.path() / "libdirectml.so";
  }

  TemporaryFolder chosen;
  TemporaryFolder wheel;
  TemporaryFolder system;
  SearchSettings settings{.chosen_folder = chosen.path(),
                          .standard_folders = {wheel.path(), system.path()},
                          .host = Host::windows};
};

struct Layer {
  Value input(const Shape& shape, DType dtype = DType::float32) {
    return make_value(graph, Input{slots++}, dtype, shape);
  }

  std::vector<std::string> matches(const std::vector<Value>& values) {
    std::vector<Result> results;
    results.reserve(values.size());
    for (const Value& value : values) {
      results.push_back({value.id(), slots++});
    }
    std::vector<std::string> texts;
    for (const Match& match : find_matches(graph, results)) {
      texts.push_back(to_text(match.product));
    }
    return texts;
  }

  Graph graph;
  int slots = 0;
};

using Texts = std::vector<std::string>;

}  // namespace

TEST_SUITE("directml") {
  TEST_CASE_FIXTURE(Folders, "a chosen folder comes first and has no fallback") {
    CHECK(find_library(settings).path == file_in(chosen));
    std::filesystem::remove(file_in(chosen));
    CHECK(find_library(settings).path.empty());
    CHECK(find_library(settings).asked_for);
  }

  TEST_CASE_FIXTURE(Folders, "the wheel's library comes before the system's") {
    settings.chosen_folder.clear();
    CHECK(find_library(settings).path == file_in(wheel));
    std::filesystem::remove(file_in(wheel));
    CHECK(find_library(settings).path == file_in(system));
    std::filesystem::remove(file_in(system));
    check_contains(find_library(settings).problem, "libdirectml.so is not in");
    CHECK_FALSE(find_library(settings).asked_for);
  }

  TEST_CASE_FIXTURE(Folders, "Microsoft's library is found only on Windows and WSL") {
    for (const Host host : {Host::simulation, Host::other}) {
      settings.host = host;
      settings.chosen_folder = chosen.path();
      CHECK(find_library(settings).path.empty());
      settings.chosen_folder.clear();
      CHECK(find_library(settings).path.empty());
    }
  }

  TEST_CASE_FIXTURE(Folders, "off, a misspelt mode and Vulkan give no library") {
    settings.mode = "off";
    CHECK(find_library(settings).path.empty());
    settings.mode = "yes";
    check_contains(find_library(settings).problem, "'yes', not auto, on or off");
    settings.mode = "on";
    settings.api = Api::vulkan;
    check_contains(find_library(settings).problem, "Direct3D 12");
  }

  TEST_CASE_FIXTURE(Layer, "a long float16 product takes its pieces, cast, bias and ReLU") {
    const auto half = [&](const Shape& shape) { return input(shape, DType::float16); };
    const Value product = matmul(half({8, 4096}), half({4096, 12}));
    const Value layer = maximum(product + half({12}), 0);
    CHECK(matches({layer}) == Texts{"matmul float16 1 1 1 8 12 4096 0 0"});
    CHECK(find_matches(graph, {{layer.id(), slots}}).front().result == layer.id());
  }

  TEST_CASE_FIXTURE(Layer, "a value that is also needed elsewhere ends the match") {
    const Value product = matmul(input({4, 5}), input({5, 6}));
    const Value biased = product + input({6});
    CHECK(matches({maximum(biased, 0), biased}) == Texts{"matmul float32 1 0 1 4 6 5 0 0"});
    CHECK(matches({maximum(biased, 0), product}) == Texts{"matmul float32 0 0 1 4 6 5 0 0"});
  }

  TEST_CASE_FIXTURE(Layer, "only a bias along the last axis and a floor of zero are taken") {
    const Value product = matmul(input({6, 5}), input({5, 6}));
    for (const Value& other : {product + input({6, 1}), product + input({6, 6}),
                               product + reverse(input({6}), {0}), maximum(product, 1)}) {
      CHECK(matches({other}) == Texts{"matmul float32 0 0 1 6 6 5 0 0"});
    }
  }

  TEST_CASE_FIXTURE(Layer, "of two products that are added, only one takes the sum") {
    // A single row looks like a bias. matmul() would make it a reduction.
    const auto row_product = [&](int64_t k) {
      const Value row = input({1, k});
      return make_value(row.graph(), MatMul{1, 1, 6, k, false, false}, DType::float32, {1, 6},
                        {row, input({k, 6})});
    };
    const Value first = row_product(5);
    const Value second = row_product(7);
    CHECK(matches({first + second}) ==
          Texts{"matmul float32 1 0 1 1 6 5 0 0", "matmul float32 0 0 1 1 6 7 0 0"});
  }

  TEST_CASE_FIXTURE(Layer, "a transposed convolution with output padding takes no bias") {
    const WindowAxis axis{.input = 6, .output = 2, .taps = 3, .stride = 2};
    const Value images =
        convolution_input_gradient(input({1, 2, 2, 4}), input({3, 3, 3, 4}), {1, axis, axis}, 1);
    CHECK(matches({images + input({3})}) ==
          Texts{"input_gradient float32 0 0 1 6 2 3 2 1 0 6 2 3 2 1 0 3 4 1"});
  }

  TEST_CASE_FIXTURE(Layer, "bfloat16 stays with the project's kernels") {
    CHECK(
        matches({matmul(input({4, 5}, DType::bfloat16), input({5, 6}, DType::bfloat16))}).empty());
  }
}

}  // namespace tfdml::directml
