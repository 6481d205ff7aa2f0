"""Lets Windows find the core, to which the native module is linked. It has no run paths."""

import os
import sys
from pathlib import Path

if sys.platform == "win32":
    os.add_dll_directory(str(Path(__file__).parents[1] / "tensorflow-plugins"))
