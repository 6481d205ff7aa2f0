// Runs one named use or misuse of Direct3D 12. test_checks.py says how each must end.
#include <array>
#include <iostream>
#include <map>
#include <string>

#include "rig.h"

namespace scenarios {
namespace {

constexpr auto kUnordered = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
constexpr auto kCopyTarget = D3D12_RESOURCE_STATE_COPY_DEST;
constexpr auto kCopySource = D3D12_RESOURCE_STATE_COPY_SOURCE;
constexpr auto kTimestamp = D3D12_QUERY_TYPE_TIMESTAMP;

// Runs one list three times, with each of the three ways to wait.
void square_and_replay(Rig& rig) {
  uint32_t& number = *map_words(rig.upload);
  const uint32_t& square = *map_words(rig.readback);
  rig.copy(rig.data, rig.upload);
  rig.close_and_execute();
  rig.wait();

  rig.reopen();
  rig.bind();
  rig.dispatch();  // `data` has decayed to COMMON and is promoted again.
  rig.transition(rig.data, kUnordered, kCopySource);
  rig.copy(rig.readback, rig.data);
  number = 2;
  rig.close_and_execute();
  rig.wait();
  std::cout << square << ' ';

  number = 3;
  rig.execute();
  rig.fence->SetEventOnCompletion(rig.submissions, nullptr);
  std::cout << square << ' ';

  number = 4;
  rig.execute();
  while (rig.fence->GetCompletedValue() < rig.submissions) {
  }
  std::cout << square << '\n';
  rig.data->Release();
}

void promote_to_two_read_states(Rig& rig) {
  rig.copy(rig.readback, rig.parameters);
  rig.set_constants(rig.parameters, 16384);
  rig.dispatch();
}

void copy_side_by_side(Rig& rig) {
  rig.copy(rig.data, rig.upload, 16);
  rig.copy(rig.data, rig.upload, 0);
  rig.copy(rig.data, rig.upload, 32);
}

void dispatch_after_copy(Rig& rig) {
  rig.copy(rig.data, rig.upload);
  rig.dispatch();
}

void copy_after_dispatch(Rig& rig) {
  rig.dispatch();
  rig.copy(rig.readback, rig.data);
}

void read_fresh_constants(Rig& rig) {
  rig.copy(rig.parameters, rig.upload);
  rig.set_constants(rig.parameters);
  rig.dispatch();
}

void copy_twice(Rig& rig) {
  rig.copy(rig.data, rig.upload);
  rig.copy(rig.data, rig.upload, 12);
}

void transition_from_wrong_state(Rig& rig) {
  rig.dispatch();
  rig.transition(rig.data, kCopyTarget, kCopySource);
}

void use_unwritten_descriptor(Rig& rig) {
  rig.descriptors = rig.create_descriptor_heap();
  rig.bind();
}

void use_view_of_released_buffer(Rig& rig) {
  rig.data->Release();
  rig.bind();
}

void dispatch_without_arguments(Rig& rig) {
  rig.list->Close();
  rig.reopen();
  rig.list->SetComputeRootSignature(rig.root_signature);
  rig.list->SetPipelineState(rig.pipeline);
  rig.dispatch();
}

void record_while_closed(Rig& rig) {
  rig.list->Close();
  rig.dispatch();
}

// Made before the device, and so destroyed after the exit handler of libd3d12.so has run.
struct KeptUntilExit {
  IUnknown* object = nullptr;
  ~KeptUntilExit() {
    if (object != nullptr) {
      object->Release();
    }
  }
} kept_until_exit;

void release_at_exit(Rig& rig) {
  kept_until_exit.object = rig.data;
}

void call_after_release(Rig& rig) {
  rig.parameters->Release();
  rig.parameters->GetGPUVirtualAddress();
}

Rig& in_flight(Rig& rig) {
  rig.dispatch();
  rig.close_and_execute();
  return rig;
}

void replay_with_released_buffer(Rig& rig) {
  in_flight(rig).wait();
  rig.upload->Release();
  rig.execute();
}

void replay_with_new_descriptor(Rig& rig) {
  in_flight(rig).wait();
  rig.write_view(rig.data);
  rig.execute();
}

void execute_two_lists_at_once(Rig& rig) {
  rig.copy(rig.data, rig.upload);
  rig.list->Close();
  const std::array<ID3D12CommandList*, 2> lists = {rig.list, rig.list};
  rig.queue->ExecuteCommandLists(lists.size(), lists.data());
}

using Scenario = void (*)(Rig&);

std::map<std::string, Scenario> all_scenarios() {
  return {
      {"square_and_replay", square_and_replay},
      {"promote_to_two_read_states", promote_to_two_read_states},
      {"copy_side_by_side", copy_side_by_side},

      {"dispatch_after_copy", dispatch_after_copy},
      {"copy_after_dispatch", copy_after_dispatch},
      {"read_fresh_constants", read_fresh_constants},
      {"copy_twice", copy_twice},
      {"copy_within_buffer", [](Rig& rig) { rig.copy(rig.data, rig.data, 64); }},
      {"copy_into_upload", [](Rig& rig) { rig.copy(rig.upload, rig.data); }},
      {"transition_from_wrong_state", transition_from_wrong_state},
      {"transition_to_same_state",
       [](Rig& rig) { rig.transition(rig.data, kUnordered, kUnordered); }},
      {"transition_readback",
       [](Rig& rig) { rig.transition(rig.readback, kCopyTarget, kCopySource); }},
      {"create_upload_in_wrong_state",
       [](Rig& rig) { rig.create_buffer(D3D12_HEAP_TYPE_UPLOAD, kCopyTarget); }},
      {"map_default_buffer", [](Rig& rig) { map_words(rig.data); }},

      {"copy_past_end", [](Rig& rig) { rig.copy(rig.data, rig.upload, kBufferBytes - 15); }},
      {"misalign_constants", [](Rig& rig) { rig.set_constants(rig.upload, 128); }},
      {"constants_past_end", [](Rig& rig) { rig.set_constants(rig.upload, 16384 + 256); }},
      {"misalign_view", [](Rig& rig) { rig.write_view(rig.data, 1); }},
      {"view_past_end", [](Rig& rig) { rig.write_view(rig.data, 4, kBufferBytes / 4); }},
      {"view_without_flag", [](Rig& rig) { rig.write_view(rig.parameters); }},
      {"query_past_end", [](Rig& rig) { rig.list->EndQuery(rig.queries, kTimestamp, 1); }},
      {"misalign_query_results",
       [](Rig& rig) {
         rig.list->ResolveQueryData(rig.queries, kTimestamp, 0, 1, rig.readback, 4);
       }},
      {"too_many_groups", [](Rig& rig) { rig.list->Dispatch(1, 65536, 1); }},

      {"use_unwritten_descriptor", use_unwritten_descriptor},
      {"use_view_of_released_buffer", use_view_of_released_buffer},
      {"dispatch_without_arguments", dispatch_without_arguments},
      {"record_while_closed", record_while_closed},
      {"submit_while_open", [](Rig& rig) { rig.execute(); }},
      {"reset_allocator_while_open", [](Rig& rig) { rig.allocator->Reset(); }},
      {"call_after_release", call_after_release},
      {"release_at_exit", release_at_exit},

      {"resubmit_in_flight", [](Rig& rig) { in_flight(rig).execute(); }},
      {"reset_allocator_in_flight", [](Rig& rig) { in_flight(rig).allocator->Reset(); }},
      {"release_buffer_in_flight", [](Rig& rig) { in_flight(rig).data->Release(); }},
      {"release_pipeline_in_flight", [](Rig& rig) { in_flight(rig).pipeline->Release(); }},
      {"release_fence_in_flight", [](Rig& rig) { in_flight(rig).fence->Release(); }},
      {"rewrite_descriptor_in_flight", [](Rig& rig) { in_flight(rig).write_view(rig.data); }},
      {"replay_with_released_buffer", replay_with_released_buffer},
      {"replay_with_new_descriptor", replay_with_new_descriptor},

      {"execute_two_lists_at_once", execute_two_lists_at_once},
      {"draw", [](Rig& rig) { rig.list->DrawInstanced(3, 1, 0, 0); }},
  };
}

}  // namespace
}  // namespace scenarios

int main(int count, char** arguments) {
  const auto known = scenarios::all_scenarios();
  if (count != 2 || !known.contains(arguments[1])) {
    std::cerr << "usage: scenarios NAME\n";
    return 2;
  }
  scenarios::Rig rig;
  known.at(arguments[1])(rig);
}
