// DXC's interfaces, with the identifiers that its header gives only to Microsoft's compiler.
#pragma once

// clang-format off: each header needs the ones before it.
#include <windows.h>
#include "annotations.h"
#include <ole2.h>
#ifndef _MSC_VER
#define CROSS_PLATFORM_UUIDOF(type, text) struct type;
#endif
#include <dxcapi.h>

#ifndef _MSC_VER
__CRT_UUID_DECL(IDxcCompiler3,
                0x228b4687, 0x5a6a, 0x4730, 0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54)
__CRT_UUID_DECL(IDxcResult,
                0x58346cda, 0xdde7, 0x4497, 0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59)
__CRT_UUID_DECL(IDxcVersionInfo,
                0xb04f5b50, 0x2059, 0x4f12, 0xa8, 0xff, 0xa1, 0xe0, 0xcd, 0xe1, 0xcc, 0x7e)
#endif
// clang-format on
