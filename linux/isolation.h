#pragma once

namespace tfdml {

// dlopen for graphics drivers and shader compilers, many of which carry an LLVM.
//
// In a program that is linked to libtensorflow, TensorFlow's own LLVM comes first in every symbol
// lookup, and a driver that gets a mixture of the two crashes. There, the library and all that it
// goes on to open prefer their own symbols. Under Python this is plain dlopen.
void* open_apart_from_tensorflow(const char* path, int flags);

}  // namespace tfdml
