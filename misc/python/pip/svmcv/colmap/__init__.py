"""Matches the images of a COLMAP database, in place of `colmap exhaustive_matcher`."""

from .command import main

__all__ = ["main"]
