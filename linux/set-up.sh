# The set-up that linux/quickstart and ci/test share. Source it from the root of the checkout.
# shellcheck shell=bash

build_packages=(
  ca-certificates cmake g++ ninja-build python3-dev python3-venv libtinfo6
  directx-headers-dev libprotozero-dev libvulkan-dev libxxhash-dev
)

say() { printf '\n==> %s\n' "$*"; }

fail() {
  echo "$0: $*" >&2
  exit 1
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  [[ $(uname -m) == x86_64 ]] || fail "only x86-64 machines are supported."
  command -v apt-get >/dev/null || fail "this needs Debian or Ubuntu; see docs/building.md."
  local package missing=() as_root=()
  for package in "$@"; do
    if ! dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
      grep -qx installed; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0

  say "Installing system packages: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "ask an administrator to run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  # One unreachable source need not stop the install, which fails by itself if it has to.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}

# Builds the plugin into .venv. Takes a dependency group of pyproject.toml, then options for pip.
install_project() {
  local group=$1
  shift
  if [[ ! -x .venv/bin/pip ]]; then
    say "Creating .venv"
    "${PYTHON:-python3}" -m venv .venv
  fi
  local pip_install=(.venv/bin/python -m pip install --quiet --disable-pip-version-check)
  say "Installing the $group tools into .venv"
  "${pip_install[@]}" 'pip>=25.1' # The first with --group.
  "${pip_install[@]}" --group "$group"
  say "Building the plugin (a few minutes the first time)"
  rm -rf build/wheel
  # pip shows a build's output, which names the DXC in use, only when it is verbose.
  .venv/bin/python -m pip wheel --disable-pip-version-check --verbose --no-deps \
    --no-build-isolation --config-settings=build-dir=build/venv --wheel-dir=build/wheel "$@" .
  say "Installing the plugin and TensorFlow into .venv"
  # The first replaces an earlier build of the same version. The second adds the dependencies.
  "${pip_install[@]}" --force-reinstall --no-deps build/wheel/*.whl
  "${pip_install[@]}" build/wheel/*.whl
}
