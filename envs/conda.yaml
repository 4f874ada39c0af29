# From the top of the checkout: conda env create --file envs/conda.yaml
# Python comes from conda-forge, and the packages from the same lock that `make` installs.
name: sitescout
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement requirements.lock
      - --editable ..
