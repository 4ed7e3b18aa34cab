"""The package is described in pyproject.toml. This only makes an editable install hold the JupyterLab extension too."""

from setuptools import Distribution, setup


class WithData(Distribution):
    # An editable install asks `has_data` whether to copy the data files, but setuptools only defines `has_data_files`.
    has_data = Distribution.has_data_files


setup(distclass=WithData)
