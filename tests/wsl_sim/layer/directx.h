// Microsoft's headers, in the order that they need.
#pragma once

// clang-format off
#include <wsl/winadapter.h>
#include <directx/d3d12.h>
#include <directx/dxcore.h>
#include <dxguids/dxguids.h>
// clang-format on
