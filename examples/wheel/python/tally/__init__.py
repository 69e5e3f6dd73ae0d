"""Counts words, in Rust."""

from ._native import Tally, words

__all__ = ["Tally", "words"]
