# From a clone: conda env create && conda activate jitlings && jitlings start
name: jitlings
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  # conda-forge's TensorFlow lags behind, so the rest comes from PyPI, at its newest.
  - pip:
      - --editable .[test]
