// Faults on request. They come from WSL_SIM_FAULTS or from wsl_sim_inject, and reach all adapters.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "directx.h"

namespace wsl_sim {

// The calls at which a fault can strike.
enum class Point : uint8_t { record, copy, close, submit, wait, allocate, list, pipeline };

// Takes EFFECT:POINT[:SKIP[:TIMES]], as docs/testing.md describes it.
void inject(const std::string& description);
void clear_faults();
// How many more times the injected faults will strike.
uint64_t pending_faults();

// Counts a call. Returns the code that it must fail with, or S_OK.
HRESULT meet(Point point);
// Whether a fault will strike at the next such call.
bool is_due(Point point);

// S_OK until the device has been removed.
HRESULT removed_reason();
// A stalled or removed GPU drops what it is given.
bool gpu_accepts_work();
// The action runs on the thread that removes the device, for as long as the process lives.
void on_removal(std::function<void()> action);

// WSL's libd3d12.so unloads libd3d12core.so in an exit handler, after which any call may crash.
void unload_core_at_exit();
bool core_is_unloaded();

}  // namespace wsl_sim
