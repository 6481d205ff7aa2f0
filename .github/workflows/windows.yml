name: Windows

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  workflow_call:

permissions:
  contents: read

jobs:
  msvc:
    runs-on: windows-2025
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        python: ["3.10", "3.11", "3.12", "3.13", "3.14"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: windows/build.ps1
      - name: Train on WARP, Windows' software GPU
        shell: bash
        env:
          TFDML_ALLOW_SOFTWARE: "1"
        run: |
          python -m pip install dist/*.whl
          python tests/native/train_on_windows.py d3d12
      - uses: actions/upload-artifact@v4
        with:
          name: windows-${{ matrix.python }}
          path: dist/
          if-no-files-found: error
