from setuptools import setup

setup(name="helper", version="1", py_modules=["helper"], install_requires=["six"])
