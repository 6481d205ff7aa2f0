// Direct3D 12, DXCore and ComPtr, as DirectX-Headers declares them for WSL.
#pragma once

// clang-format off: each header needs the ones before it.
#include <wsl/winadapter.h>
#include <wsl/wrladapter.h>
#include <directx/d3d12.h>
#include <directx/dxcore.h>
#include <dxguids/dxguids.h>
// clang-format on
