#pragma once

#include <memory>

#include "device/d3d12/result.h"
#include "device/device.h"

namespace tfdml::d3d12 {

// `device` must outlive the result.
std::unique_ptr<Device> make_device(ID3D12Device* device, D3D12_COMMAND_LIST_TYPE queue_type,
                                    PFN_D3D12_SERIALIZE_ROOT_SIGNATURE serialize, bool typed_quads);

}  // namespace tfdml::d3d12
