# From the repository's root: conda env create -f environment.yml
# pyproject.toml is the one list of kscreen's dependencies.
name: kscreen
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.15
  - pip
  - pip:
      - .
