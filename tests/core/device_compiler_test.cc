#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <clocale>
#include <csignal>
#include <fstream>

#include "base/counters.h"
#include "base/platform.h"
#include "device/compiler/disk_cache.h"
#include "device/shader_compiler.h"
#include "support.h"

namespace tfdml {
namespace {

namespace fs = std::filesystem;

std::string shader_storing(const std::string& value) {
  return cat("RWByteAddressBuffer heap : register(u0);\n",
             "[numthreads(1, 1, 1)] void main() { heap.Store(0, ", value, "); }");
}

std::string magic_of(const std::vector<std::byte>& code) {
  return {reinterpret_cast<const char*>(code.data()), 4};
}

struct CacheFixture {
  static constexpr uint64_t kMaxBytes = 16000;

  std::vector<fs::path> files() const { return {fs::directory_iterator(directory), {}}; }

  TemporaryFolder folder;
  fs::path directory = folder.path() / "new" / "shaders";
  DiskCache cache{directory, kMaxBytes};
  std::string key = hash_text("key");
  std::vector<std::byte> code = std::vector(1000, std::byte{7});
};

}  // namespace

TEST_SUITE_BEGIN("compiler");

TEST_CASE("DXC runs once for each source and API") {
  const std::string source = shader_storing("12345");
  const uint64_t before = counters().shader_compiles;
  const std::vector<std::byte> dxil = compile_shader(source, Api::d3d12);
  const std::vector<std::byte> spirv = compile_shader(source, Api::vulkan);
  CHECK(magic_of(dxil) == "DXBC");
  CHECK(magic_of(spirv) == "\x03\x02\x23\x07");
  CHECK(compile_shader(source, Api::d3d12) == dxil);
  CHECK(compile_shader(source, Api::vulkan) == spirv);
  CHECK(counters().shader_compiles == before + 2);
  CHECK(compile_shader(shader_storing("54321"), Api::d3d12) != dxil);
  CHECK(counters().shader_compiles == before + 3);
}

TEST_CASE("the macro VULKAN tells the APIs apart") {
  for (const Api api : {Api::d3d12, Api::vulkan}) {
    CHECK(compile_shader(shader_storing("VULKAN"), api) ==
          compile_shader(shader_storing(api == Api::vulkan ? "1" : "0"), api));
  }
}

TEST_CASE("a shader that does not compile gives DXC's message") {
  for (const Api api : {Api::d3d12, Api::vulkan}) {
    check_fails(ErrorCode::internal, "undeclared identifier 'missing'",
                [&] { compile_shader(shader_storing("missing"), api); });
  }
}

// DXC changes it only where the en_US.utf8 locale is installed.
TEST_CASE("compiling leaves the process's locale alone") {
  compile_shader(shader_storing("777"), Api::d3d12);
  CHECK(std::string(std::setlocale(LC_ALL, nullptr)) == "C");
}

TEST_CASE("the compiler names its version") {
  CHECK(shader_compiler_version().starts_with("DXC 1."));
}

TEST_CASE("a missing library is an error that names it") {
  check_fails(ErrorCode::unavailable, "libabsent.so",
              [] { return SharedLibrary(core_directory() / "libabsent.so"); });
}

TEST_CASE_FIXTURE(CacheFixture, "another process finds an entry, and another user cannot") {
  CHECK_FALSE(cache.load(key));
  cache.store(key, code);
  CHECK(DiskCache(directory, kMaxBytes).load(key) == code);
  CHECK(files().size() == 1);
  CHECK(fs::status(directory).permissions() == fs::perms::owner_all);
}

TEST_CASE_FIXTURE(CacheFixture, "a damaged entry is a miss, and can be replaced") {
  cache.store(key, code);
  const fs::path entry = files().at(0);
  SUBCASE("cut short") {
    fs::resize_file(entry, 500);
  }
  SUBCASE("emptied") {
    fs::resize_file(entry, 0);
  }
  SUBCASE("changed") {
    std::fstream(entry, std::ios::in | std::ios::out).seekp(100).put('x');
  }
  SUBCASE("another key's") {
    const std::string other = hash_text("other");
    cache.store(other, code);
    fs::rename(directory / (other + ".shader"), entry);
  }
  CHECK_FALSE(cache.load(key));
  cache.store(key, code);
  CHECK(cache.load(key) == code);
}

TEST_CASE_FIXTURE(CacheFixture, "a folder that cannot be used or trusted only causes misses") {
  cache.store(key, code);
  SUBCASE("writable by others") {
    fs::permissions(directory, fs::perms::all);
  }
  SUBCASE("below a file") {
    directory = files().at(0) / "shaders";
  }
  SUBCASE("not named") {
    directory.clear();
  }
  DiskCache unusable(directory, kMaxBytes);
  unusable.store(key, code);
  CHECK_FALSE(unusable.load(key));
}

TEST_CASE_FIXTURE(CacheFixture, "a folder that vanishes only causes misses") {
  fs::remove_all(directory);
  cache.store(key, code);
  CHECK_FALSE(cache.load(key));
}

TEST_CASE_FIXTURE(CacheFixture, "a full disk causes a miss, and leaves no half-written entry") {
  cache.store(key, code);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{.rlim_cur = code.size() / 2, .rlim_max = usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  cache.store(hash_text("other"), code);
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK_FALSE(cache.load(hash_text("other")));
  CHECK(cache.load(key) == code);
  CHECK(files().size() == 1);
}

TEST_CASE_FIXTURE(CacheFixture, "a read-only folder still gives its entries") {
  cache.store(key, code);
  fs::permissions(directory, fs::perms::owner_read | fs::perms::owner_exec);
  DiskCache read_only(directory, kMaxBytes);
  read_only.store(hash_text("other"), code);
  CHECK(read_only.load(key) == code);
  // Root can write all the same.
  CHECK(files().size() == (geteuid() == 0 ? 2 : 1));
  fs::permissions(directory, fs::perms::owner_all);
}

TEST_CASE_FIXTURE(CacheFixture, "the cache stays bounded, and keeps what is in use") {
  std::ofstream(directory / "notes.txt") << "not an entry";
  cache.store(key, code);
  for (int index = 0; index < 50; ++index) {
    for (const fs::path& file : files()) {
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    }
    CHECK(cache.load(key) == code);
    cache.store(hash_text(cat(index)), code);
    uint64_t bytes = 0;
    for (const fs::path& file : files()) {
      bytes += fs::file_size(file);
    }
    CHECK(bytes <= kMaxBytes);
  }
  CHECK(cache.load(hash_text("49")) == code);
  CHECK_FALSE(cache.load(hash_text("0")));
  CHECK(fs::exists(directory / "notes.txt"));
}

TEST_SUITE_END();

}  // namespace tfdml
