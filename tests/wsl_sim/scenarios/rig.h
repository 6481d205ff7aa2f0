// A small, correct Direct3D 12 program, for scenarios to use and misuse.
#pragma once

#include <cstdint>

#include "directx.h"

namespace scenarios {

constexpr uint64_t kBufferBytes = 32768;

// Objects are never released unless a scenario does it.
struct Rig {
  // Leaves the list open, with `data` in the table and `upload` as the constant buffer.
  Rig();

  ID3D12Resource* create_buffer(D3D12_HEAP_TYPE heap, D3D12_RESOURCE_STATES state,
                                D3D12_RESOURCE_FLAGS flags = D3D12_RESOURCE_FLAG_NONE) const;
  ID3D12DescriptorHeap* create_descriptor_heap() const;
  void write_view(ID3D12Resource* buffer, UINT first_word = 0, UINT words = 16) const;

  void bind() const;
  void set_constants(ID3D12Resource* buffer, uint64_t offset = 0) const;
  // Stores the square of the first constant in the first word of `data`.
  void dispatch() const { list->Dispatch(1, 1, 1); }
  void copy(ID3D12Resource* target, ID3D12Resource* source, uint64_t target_offset = 0) const;
  void transition(ID3D12Resource* buffer, D3D12_RESOURCE_STATES before,
                  D3D12_RESOURCE_STATES after) const;

  void execute();
  void close_and_execute();
  void wait() const;
  void reopen() const;

  ID3D12Device* device = nullptr;
  ID3D12CommandQueue* queue = nullptr;
  ID3D12Fence* fence = nullptr;
  ID3D12CommandAllocator* allocator = nullptr;
  ID3D12GraphicsCommandList* list = nullptr;
  ID3D12RootSignature* root_signature = nullptr;
  ID3D12PipelineState* pipeline = nullptr;
  ID3D12DescriptorHeap* descriptors = nullptr;
  ID3D12QueryHeap* queries = nullptr;
  ID3D12Resource* data = nullptr;
  ID3D12Resource* parameters = nullptr;
  ID3D12Resource* upload = nullptr;
  ID3D12Resource* readback = nullptr;
  uint64_t submissions = 0;
};

uint32_t* map_words(ID3D12Resource* buffer);

}  // namespace scenarios
