"""The list of packages. pyproject.toml cannot both find them and add notebooks/, which lies outside dmlab/."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["dmlab", "dmlab.*"]), "dmlab.notebooks"])
