// Calls into vkd3d, whose methods use Microsoft's calling convention where WSL's use System V.
#pragma once

#include <type_traits>
#include <utility>

#include "com.h"

#define VKD3D_NO_WIN32_TYPES
#include <vkd3d.h>

namespace wsl_sim {

// Owns one reference to an object of vkd3d. Never call a method through get().
template <class Interface>
class Vkd3dObject {
 public:
  Vkd3dObject() = default;
  Vkd3dObject(Vkd3dObject&& other) noexcept : pointer_(std::exchange(other.pointer_, nullptr)) {}
  ~Vkd3dObject() {
    if (pointer_ != nullptr) {
      call(&Interface::Release);
    }
  }

  Interface* get() const { return pointer_; }

  // For the two last arguments of a function that creates an object.
  static GUID iid() { return uuidof<Interface>(); }
  void** put() { return reinterpret_cast<void**>(&pointer_); }

  template <class Base, class Result, class... Parameters>
  Result call(Result (Base::*method)(Parameters...),
              std::type_identity_t<Parameters>... arguments) const {
    static_assert(std::is_base_of_v<Base, Interface>);
    void* address = (*reinterpret_cast<void***>(pointer_))[slot_of(method)];
    if constexpr (std::is_class_v<Result>) {
      // A structure comes back through a pointer that follows `this`.
      using Function = void(__attribute__((ms_abi))*)(Interface*, Result*, Parameters...);
      Result result{};
      reinterpret_cast<Function>(address)(pointer_, &result, arguments...);
      return result;
    } else {
      using Function = Result(__attribute__((ms_abi))*)(Interface*, Parameters...);
      return reinterpret_cast<Function>(address)(pointer_, arguments...);
    }
  }

 private:
  Interface* pointer_ = nullptr;
};

}  // namespace wsl_sim
