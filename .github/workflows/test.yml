name: Test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
    inputs:
      full:
        description: Add the slow tests and the packaging checks
        type: boolean

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}-${{ github.event_name }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    env:
      FULL: ${{ (github.event_name == 'schedule' || inputs.full) && '--full' || '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # As root, for the simulated WSL's mounts and for debootstrap.
      - run: sudo env "PATH=$PATH" ci/test ${FULL:+"$FULL"}
