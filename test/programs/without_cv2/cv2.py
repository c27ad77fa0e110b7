"""Stands in for cv2 where a Python or NumPy has no build of it, and skips the tests that use it."""

import unittest


def __getattr__(name):
    raise AttributeError(name) if name.startswith("_") else unittest.SkipTest("needs cv2")
