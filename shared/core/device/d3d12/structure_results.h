// COM methods that return a structure. Microsoft's compiler passes its address after `this`, and
// mingw-w64 would pass it before, so there the address has to be an explicit argument.
#pragma once

#include <bit>

#include "directx_headers.h"

namespace tfdml::d3d12 {

template <typename Result, typename Interface>
Result call(Interface* object, Result* (STDMETHODCALLTYPE Interface::*method)(Result*)) {
  Result result{};
  (object->*method)(&result);
  return result;
}

template <typename Result, typename Interface>
Result call(Interface* object, Result (STDMETHODCALLTYPE Interface::*method)()) {
#ifdef __MINGW32__
  // DirectML.h, unlike d3d12.h, has no declarations for this compiler.
  return call(object, std::bit_cast<Result* (Interface::*)(Result*)>(method));
#else
  return (object->*method)();
#endif
}

inline D3D12_CPU_DESCRIPTOR_HANDLE first_cpu_descriptor(ID3D12DescriptorHeap* heap) {
  return call(heap, &ID3D12DescriptorHeap::GetCPUDescriptorHandleForHeapStart);
}

inline D3D12_GPU_DESCRIPTOR_HANDLE first_gpu_descriptor(ID3D12DescriptorHeap* heap) {
  return call(heap, &ID3D12DescriptorHeap::GetGPUDescriptorHandleForHeapStart);
}

}  // namespace tfdml::d3d12
