name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1" # Weekly, because a new JAX can make a lesson untrue.

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        jax: [locked, newest]
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      JITLINGS_BROWSER: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        if: matrix.jax == 'newest'
      - run: bash .ci/run ${{ matrix.jax }}
      - run: python run.py site
        if: matrix.jax == 'locked'
      - uses: actions/upload-artifact@v4
        if: matrix.jax == 'locked'
        with:
          name: site
          path: site
