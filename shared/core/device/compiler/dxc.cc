#include "device/compiler/dxc.h"

#include <clocale>
#include <memory>
#include <mutex>

#include "base/error.h"
#include "base/platform.h"
#include "device/common.h"
#include "device/os.h"

// Last, because it defines macros with everyday names.
#include "dxc_header.h"

namespace tfdml {
namespace {

struct Releaser {
  void operator()(IUnknown* object) const { object->Release(); }
};

template <typename Interface>
using DxcPointer = std::unique_ptr<Interface, Releaser>;

// DXC 1.6 switches the whole process to the en_US locale, if that is installed, and leaves it
// there. The last of the compilations that run together puts the user's locale back.
class LocaleKeeper {
 public:
  LocaleKeeper() {
    const std::scoped_lock lock(shared_.mutex);
    if (shared_.keepers++ == 0) {
      shared_.locale = std::setlocale(LC_ALL, nullptr);
    }
  }
  ~LocaleKeeper() {
    const std::scoped_lock lock(shared_.mutex);
    if (--shared_.keepers == 0 && shared_.locale != std::setlocale(LC_ALL, nullptr)) {
      std::setlocale(LC_ALL, shared_.locale.c_str());
    }
  }
  LocaleKeeper(const LocaleKeeper&) = delete;
  LocaleKeeper& operator=(const LocaleKeeper&) = delete;

 private:
  struct Shared {
    std::mutex mutex;
    int keepers = 0;
    std::string locale;
  };

  static Shared& shared() {
    static auto* const state = new Shared();
    return *state;
  }

  Shared& shared_ = shared();
};

void check(HRESULT result, const char* action) {
  if (FAILED(result)) {
    fail(ErrorCode::internal, "DXC could not ", action, ": error ", static_cast<uint32_t>(result));
  }
}

// A compiler object serves one thread, and is cheap to make.
template <typename Interface>
DxcPointer<Interface> create_compiler() {
  static const auto create_instance =
      find_function<DxcCreateInstanceProc>(SharedLibrary(dxc_path()), "DxcCreateInstance");
  Interface* compiler = nullptr;
  check(create_instance(CLSID_DxcCompiler, IID_PPV_ARGS(&compiler)), "start");
  return DxcPointer<Interface>(compiler);
}

std::string messages_of(IDxcResult& result) {
  IDxcBlobEncoding* blob = nullptr;
  check(result.GetErrorBuffer(&blob), "report its errors");
  const DxcPointer<IDxcBlobEncoding> owner(blob);
  if (blob == nullptr || blob->GetBufferSize() == 0) {
    return "no message";
  }
  std::string text(static_cast<const char*>(blob->GetBufferPointer()), blob->GetBufferSize());
  std::erase(text, '\0');
  return text;
}

std::vector<std::byte> code_of(IDxcResult& result) {
  IDxcBlob* blob = nullptr;
  check(result.GetResult(&blob), "return a shader");
  const DxcPointer<IDxcBlob> owner(blob);
  const auto* code = static_cast<const std::byte*>(blob->GetBufferPointer());
  return {code, code + blob->GetBufferSize()};
}

}  // namespace

std::filesystem::path dxc_path() {
  return core_directory() / ".." / "tfdml" / "lib" / os::dxc_file_name();
}

std::vector<std::byte> run_dxc(const std::string& source, const std::vector<std::string>& flags) {
  std::vector<std::wstring> wide_flags;
  std::vector<LPCWSTR> arguments;
  wide_flags.reserve(flags.size());
  arguments.reserve(flags.size());
  for (const std::string& flag : flags) {
    arguments.push_back(wide_flags.emplace_back(flag.begin(), flag.end()).c_str());
  }

  const LocaleKeeper keeper;
  const auto compiler = create_compiler<IDxcCompiler3>();
  const DxcBuffer text{source.data(), source.size(), DXC_CP_UTF8};
  IDxcResult* result = nullptr;
  // With no include handler, a shader cannot read files.
  check(compiler->Compile(&text, arguments.data(), static_cast<UINT32>(arguments.size()), nullptr,
                          IID_PPV_ARGS(&result)),
        "run");
  const DxcPointer<IDxcResult> owner(result);
  HRESULT status = S_OK;
  check(result->GetStatus(&status), "report its status");
  if (FAILED(status)) {
    fail(ErrorCode::internal, "DXC could not compile a shader: ", messages_of(*result));
  }
  return code_of(*result);
}

std::string dxc_version() {
  UINT32 major_number = 0;
  UINT32 minor_number = 0;
  check(create_compiler<IDxcVersionInfo>()->GetVersion(&major_number, &minor_number),
        "report its version");
  return cat("DXC ", major_number, ".", minor_number);
}

}  // namespace tfdml
