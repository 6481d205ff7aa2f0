name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Read the pinned commit of DXC
        id: dxc
        working-directory: wheels
        run: python3 -c 'import pins; print(f"commit={pins.DXC_RELEASE_COMMIT}")' >> "$GITHUB_OUTPUT"
      - uses: actions/checkout@v5
        with:
          repository: microsoft/DirectXShaderCompiler
          ref: ${{ steps.dxc.outputs.commit }}
          submodules: recursive
          path: build/dxc-source
          persist-credentials: false
      - name: Allow the simulated WSL its namespace
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ci/test --set-up
      - run: wheels/build --release --dxc-source build/dxc-source
      - run: python3 wheels/c_api_archive.py dist/*-cp312-*.whl
      - name: Test the wheel that will be published
        run: |
          .venv/bin/pip install --force-reinstall --no-deps --no-index --find-links dist \
            --only-binary :all: tensorflow-directml-wsl
          .venv/bin/python ci/checks.py pytest
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: dist/
          if-no-files-found: error

  windows:
    uses: ./.github/workflows/windows.yml

  draft:
    if: github.ref_type == 'tag'
    needs: [linux, windows]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Check that the tag names the version that was built
        run: test -f "dist/tensorflow_directml_wsl-${GITHUB_REF_NAME#v}.tar.gz"
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
