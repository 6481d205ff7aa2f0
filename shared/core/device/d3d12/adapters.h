#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "device/adapter.h"
#include "device/d3d12/result.h"

namespace tfdml::d3d12 {

struct FoundAdapter {
  Adapter description;
  ComPtr<IUnknown> handle;
  bool has_graphics;
};

// Fastest first. Each operating system defines it, in its own top-level folder.
std::vector<FoundAdapter> find_adapters();

std::vector<FoundAdapter> find_adapters_with_dxcore();

// It does not always admit to being software.
bool is_basic_render_driver(uint32_t vendor_id, uint32_t device_id);

std::string driver_version_text(uint64_t version);

}  // namespace tfdml::d3d12
