#!/usr/bin/env python3
"""Becomes the ferry command that the wheel holds, without the cost of importing the module."""

import importlib.util
import os
import signal
import sys

spec = importlib.util.find_spec("ferry")
if spec is None or spec.origin is None:
    sys.exit("ferry: the Python package ferry-udf is not installed")
command = os.path.join(os.path.dirname(spec.origin), "bin", "ferry")
# Python ignores these, and the command would inherit that.
for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(ignored, signal.SIG_DFL)
os.execv(command, [command, *sys.argv[1:]])
