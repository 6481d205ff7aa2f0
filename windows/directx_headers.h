// Direct3D 12, DXCore and ComPtr, as DirectX-Headers and the compiler declare them for Windows.
#pragma once

// clang-format off: each header needs the ones before it.
#include <windows.h>
#include "annotations.h"
#include <unknwn.h>
#include <wrl/client.h>
#include <directx/d3d12.h>
#include <directx/dxcore.h>
#include <dxguids/dxguids.h>
// clang-format on
