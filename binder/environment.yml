# Binder reads only this folder. postBuild installs kscreen itself.
name: kscreen
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
