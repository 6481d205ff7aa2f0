// COM objects that have only the methods they list. Every other method aborts with a message.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <utility>

#include "directx.h"
#include "faults.h"
#include "report.h"

namespace wsl_sim {

// A virtual method's position in its interface, read from the Itanium ABI's member pointer.
template <class Method>
size_t slot_of(Method method) {
  return std::bit_cast<std::array<size_t, 2>>(method)[0] / sizeof(void*);
}

// `Self` supplies kName and `static void list_methods(Methods&)`.
template <class Self, class Interface>
class ComObject {
  // What an interface pointer points at. It outlives the object, so that a late call is caught.
  struct Handle {
    void* const* methods;
    Self* object;
  };

  template <auto implementation>
  struct Thunk;

  template <class Owner, class Result, class... Arguments,
            Result (Owner::*implementation)(Arguments...)>
  struct Thunk<implementation> {
    using Method = Result (Interface::*)(Arguments...);

    static Result call(Interface* pointer, Arguments... arguments) {
      return (from(pointer).*implementation)(arguments...);
    }
  };

 public:
  class Methods {
   public:
    Methods() : table_(missing_methods(std::make_index_sequence<kSlots>())) {
      add<&ComObject::query_interface>(&Interface::QueryInterface);
      add<&ComObject::add_ref>(&Interface::AddRef);
      add<&ComObject::release>(&Interface::Release);
      Self::list_methods(*this);
    }

    template <auto implementation>
    void add(typename Thunk<implementation>::Method method) {
      table_.at(slot_of(method)) = reinterpret_cast<void*>(&Thunk<implementation>::call);
    }

    void* const* table() const { return table_.data(); }

   private:
    static constexpr size_t kSlots = 64;

    template <size_t slot>
    static void missing_method() {
      not_simulated("method ", slot, " of ", Self::kName, ", counting QueryInterface as 0");
    }

    template <size_t... slots>
    static std::array<void*, kSlots> missing_methods(std::index_sequence<slots...>) {
      return {reinterpret_cast<void*>(&missing_method<slots>)...};
    }

    std::array<void*, kSlots> table_;
  };

  template <class... Arguments>
  static HRESULT create(REFIID iid, void** result, Arguments&&... arguments) {
    if (iid != uuidof<Interface>()) {
      not_simulated("another interface in place of ", Self::kName);
    }
    static const Methods methods;
    auto* object = new Self(std::forward<Arguments>(arguments)...);
    object->handle_ = new Handle{methods.table(), object};
    *result = object->handle_;
    return S_OK;
  }

  static Self& from(IUnknown* pointer) {
    require(pointer != nullptr, Self::kName, " is null");
    require(!core_is_unloaded(), Self::kName, " is used after libd3d12.so has unloaded its core");
    Self* object = reinterpret_cast<Handle*>(pointer)->object;
    require(object != nullptr, Self::kName, " is used after its last Release");
    return *object;
  }

 private:
  friend Self;
  ComObject() = default;

  HRESULT query_interface(REFIID iid, void** result) {
    if (iid != uuidof<Interface>() && iid != __uuidof(IUnknown)) {
      *result = nullptr;
      return E_NOINTERFACE;
    }
    add_ref();
    *result = handle_;
    return S_OK;
  }

  ULONG add_ref() { return ++references_; }

  ULONG release() {
    const ULONG remaining = --references_;
    if (remaining == 0) {
      delete std::exchange(handle_->object, nullptr);
    }
    return remaining;
  }

  Handle* handle_ = nullptr;
  std::atomic<ULONG> references_ = 1;
};

}  // namespace wsl_sim
