// What the loaders of all platforms share. It is C, because a preloaded C++ library would force the
// system's C++ runtime on a program that brings a newer one.
#pragma once

typedef void* (*SymbolFinder)(void* library, const char* name);

// Has `tensorflow` load the core at `core_path`, or says on standard error why it cannot.
void load_plugin(void* tensorflow, SymbolFinder find, const char* core_path);
