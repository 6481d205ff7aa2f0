// Calls into DXC, which is loaded on first use.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace tfdml {

std::filesystem::path dxc_path();

// Throws Error with DXC's message if the source does not compile.
std::vector<std::byte> run_dxc(const std::string& source, const std::vector<std::string>& flags);

std::string dxc_version();

}  // namespace tfdml
