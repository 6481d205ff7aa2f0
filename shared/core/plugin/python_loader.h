// Calls into tfdml.loader. The core does not link to Python, and a program may have none.
#pragma once

#include <string>

namespace tfdml {

// Calls a function that takes nothing and returns text or None. Empty without Python.
std::string call_python_loader(const char* function);

// Whether this thread can call Python without waiting for another.
bool holds_python_lock();

}  // namespace tfdml
