// Microsoft's headers use a source annotation that mingw-w64 lacks.
#pragma once

#include <sal.h>

#ifndef _Maybenull_
#define _Maybenull_
#endif
