#include "device/d3d12/adapters.h"

namespace tfdml::d3d12 {

// WSL has no DXGI.
std::vector<FoundAdapter> find_adapters() {
  return find_adapters_with_dxcore();
}

}  // namespace tfdml::d3d12
