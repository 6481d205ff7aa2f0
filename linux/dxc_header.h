// DXC's interfaces. On Linux its header brings the Windows types that it needs.
#pragma once

#include <dxcapi.h>
