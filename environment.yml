# conda env create -f environment.yml && conda activate dmlab && dmlab start
name: dmlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - jupytext>=1.16
  - matplotlib-base>=3.9
  - nbgrader>=0.9.5,<0.10
  - numba>=0.61,<0.69
  - pandas>=2.2
  - scikit-learn>=1.6
  - scipy>=1.14
  - pip
  - pip:
      # The course, and the few dependencies that conda-forge lacks.
      - --editable .
