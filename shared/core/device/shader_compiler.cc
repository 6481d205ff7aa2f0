#include "device/shader_compiler.h"

#include <utility>

#include "base/counters.h"
#include "base/text.h"
#include "device/compiler/disk_cache.h"
#include "device/compiler/dxc.h"
#include "device/compiler/dxil_signature.h"

namespace tfdml {
namespace {

constexpr uint64_t kMaxCacheBytes = uint64_t{256} << 20;

std::vector<std::string> flags_for(Api api) {
  std::vector<std::string> flags{"-T", "cs_6_0", "-E", "main", "-HV", "2018"};
  if (api == Api::vulkan) {
    // Drivers unroll and optimise better than DXC's SPIR-V passes, and many times faster.
    flags.insert(flags.end(), {"-O0", "-DVULKAN=1", "-spirv", "-fspv-target-env=vulkan1.1"});
  } else {
    flags.insert(flags.end(), {"-O1", "-DVULKAN=0", "-Wno-ignored-attributes"});
    // This pass can merge constant-buffer loads in a phi of structs, which vkd3d refuses. Drivers
    // run the same optimisation themselves.
    flags.insert(flags.end(), {"-opt-disable", "gvn"});
  }
  return flags;
}

// Never destroyed, because other threads may still be compiling at exit.
struct CompilerState {
  // From the file's contents: a warm cache needs no DXC loaded, and outlives a reinstall.
  std::string dxc_identity = hash_file(dxc_path());
  DiskCache cache{cache_directory("shaders"), kMaxCacheBytes};
};

}  // namespace

std::vector<std::byte> compile_shader(const std::string& source, Api api) {
  static auto* const state = new CompilerState();
  const std::vector<std::string> flags = flags_for(api);
  const std::string key = hash_text(cat(state->dxc_identity, "\n", join(flags, " "), "\n", source));
  if (auto cached = state->cache.load(key)) {
    return std::move(*cached);
  }

  ++counters().shader_compiles;
  std::vector<std::byte> code = run_dxc(source, flags);
  if (api == Api::d3d12) {
    sign_dxil(code);
  }
  state->cache.store(key, code);
  return code;
}

std::string shader_compiler_version() {
  return dxc_version();
}

}  // namespace tfdml
