# Builds the wheel and the C API archive into dist, with Visual Studio, vcpkg and `python`.
#Requires -Version 7.4
$ErrorActionPreference = 'Stop'
$PSNativeCommandUseErrorActionPreference = $true

$root = Split-Path $PSScriptRoot
$inputs = Join-Path $root 'build' 'vcpkg'
# The port directx-dxc is Microsoft's release, checked against its hash.
vcpkg install --triplet=x64-windows "--x-install-root=$inputs" `
  directx-dxc directx-headers protozero vulkan-headers xxhash

$prefix = (Join-Path $inputs 'x64-windows').Replace('\', '/')
$wheels = Join-Path $root 'build' 'windows-wheel'
if (Test-Path $wheels) { Remove-Item -Recurse $wheels }
$env:CMAKE_PREFIX_PATH = $prefix
python -m pip wheel --verbose --no-deps --wheel-dir $wheels `
  "--config-settings=cmake.define.TFDML_DXC_PREFIX=$prefix" $root

$wheel = Get-Item (Join-Path $wheels '*.whl')
python (Join-Path $root 'wheels' 'c_api_archive.py') $wheel
Copy-Item $wheel (Join-Path $root 'dist')
