// Defines the GUID constants that the headers declare, in place of a library for each compiler.
// clang-format off
#include <windows.h>
#include <unknwn.h>
#include <initguid.h>
#include <directx/dxcore_interface.h>
// clang-format on
