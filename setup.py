import os
import shutil
import sys
import sysconfig
from pathlib import Path

from setuptools import setup

compiler = (os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc").split()[0]
if not (shutil.which(compiler) and Path(sysconfig.get_path("include"), "Python.h").exists()):
    sys.exit(
        f"Building emlin needs a C compiler ({compiler}) and Python's headers.\n"
        "    On Debian or Ubuntu:  sudo apt-get install build-essential python3-dev\n"
        "    On Fedora:            sudo dnf install gcc python3-devel\n"
        "    On macOS:             xcode-select --install"
    )

setup(cffi_modules=["native/build.py:builder"])
