// RTLD_DEEPBIND is not inherited, and it is the graphics API that opens the driver. So the calls
// that each isolated library makes to dlopen are pointed here as well.
#include "isolation.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <span>
#include <string_view>

namespace tfdml {
namespace {

template <typename Type>
Type* at(uintptr_t address) {
  return reinterpret_cast<Type*>(address);  // NOLINT(performance-no-int-to-ptr)
}

bool needs_isolation() {
  const bool llvm_is_global = dlsym(RTLD_DEFAULT, "_ZTVN4llvm19raw_svector_ostreamE") != nullptr;
  // A deeply bound library would bypass a replaced allocator, and free its blocks wrongly.
  return llvm_is_global &&
         dlsym(RTLD_DEFAULT, "malloc") == dlsym(dlopen(LIBC_SO, RTLD_LAZY), "malloc");
}

// conda-forge's libtensorflow loads libzstd and overrides half of it with another version, which
// leaves it broken for everyone. Mesa needs it only for its shader cache.
void keep_mesa_from_broken_zstd() {
  void* zstd = dlopen("libzstd.so.1", RTLD_LAZY | RTLD_NOLOAD);
  const char* function = "ZSTD_decompressDCtx";
  void* overriding = dlsym(RTLD_DEFAULT, function);
  if (zstd != nullptr && overriding != nullptr && overriding != dlsym(zstd, function)) {
    setenv("MESA_SHADER_CACHE_DISABLE", "true", /*replace=*/0);
  }
}

const Elf64_Phdr* find_segment(const dl_phdr_info& library, uint32_t type) {
  for (const Elf64_Phdr& segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type == type) {
      return &segment;
    }
  }
  return nullptr;
}

// Zero if the library has no such entry. The dynamic linker has made the addresses absolute.
uintptr_t dynamic_entry(const dl_phdr_info& library, Elf64_Sxword tag) {
  const Elf64_Phdr* segment = find_segment(library, PT_DYNAMIC);
  for (const auto* entry = at<Elf64_Dyn>(library.dlpi_addr + segment->p_vaddr);
       entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) {
      return entry->d_un.d_val;
    }
  }
  return 0;
}

void overwrite_import(const dl_phdr_info& library, uintptr_t slot, void* function) {
  const auto page_bytes = static_cast<uintptr_t>(getpagesize());
  const uintptr_t page = slot / page_bytes * page_bytes;
  if (mprotect(at<void>(page), page_bytes, PROT_READ | PROT_WRITE) != 0) {
    return;
  }
  *at<void*>(slot) = function;
  const Elf64_Phdr* sealed = find_segment(library, PT_GNU_RELRO);
  if (sealed != nullptr &&
      page + page_bytes <= library.dlpi_addr + sealed->p_vaddr + sealed->p_memsz) {
    mprotect(at<void>(page), page_bytes, PROT_READ);
  }
}

void* open_for_library(const char* path, int flags);

void redirect_dlopen(const dl_phdr_info& library, Elf64_Sxword table, Elf64_Sxword table_size) {
  const auto* symbols = at<Elf64_Sym>(dynamic_entry(library, DT_SYMTAB));
  const auto* names = at<char>(dynamic_entry(library, DT_STRTAB));
  const std::span relocations(at<Elf64_Rela>(dynamic_entry(library, table)),
                              dynamic_entry(library, table_size) / sizeof(Elf64_Rela));
  for (const Elf64_Rela& relocation : relocations) {
    const auto type = ELF64_R_TYPE(relocation.r_info);
    if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
        std::string_view(names + symbols[ELF64_R_SYM(relocation.r_info)].st_name) == "dlopen") {
      overwrite_import(library, library.dlpi_addr + relocation.r_offset,
                       reinterpret_cast<void*>(&open_for_library));
    }
  }
}

// A library that has just been loaded is followed in the list by those that it brought along.
void redirect_dlopen_from(void* first_library) {
  struct Walk {
    link_map* first = nullptr;
    bool reached = false;
  } walk;
  dlinfo(first_library, RTLD_DI_LINKMAP, static_cast<void*>(&walk.first));
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* data) {
        Walk& state = *static_cast<Walk*>(data);
        state.reached |= library->dlpi_addr == state.first->l_addr;
        if (state.reached) {
          redirect_dlopen(*library, DT_JMPREL, DT_PLTRELSZ);
          redirect_dlopen(*library, DT_RELA, DT_RELASZ);
        }
        return 0;
      },
      &walk);
}

void* open_isolated(const char* path, int flags) {
  if (void* loaded = dlopen(path, flags | RTLD_NOLOAD)) {
    return loaded;
  }
  void* library = dlopen(path, flags | RTLD_DEEPBIND);
  if (library != nullptr) {
    redirect_dlopen_from(library);
  }
  return library;
}

// dlopen no longer sees the caller's run path, which as a rule is the caller's own folder.
void* open_for_library(const char* path, int flags) {
  void* library = open_isolated(path, flags);
  Dl_info caller{};
  if (library != nullptr || std::strchr(path, '/') != nullptr ||
      dladdr(__builtin_return_address(0), &caller) == 0) {
    return library;
  }
  const auto beside = std::filesystem::path(caller.dli_fname).replace_filename(path);
  return open_isolated(beside.c_str(), flags);
}

}  // namespace

void* open_apart_from_tensorflow(const char* path, int flags) {
  if (!needs_isolation()) {
    return dlopen(path, flags);
  }
  keep_mesa_from_broken_zstd();
  return open_isolated(path, flags);
}

}  // namespace tfdml
