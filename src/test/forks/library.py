"""A workspace module whose objects shared_state.py has variables for."""

import os  # noqa: F401 (the cell reaches it through this module)

import numpy as np


class Basket:
    def __init__(self):
        self.items = []


MISSING = object()
OPTIONS = {}
WEIGHTS = np.zeros(2)
basket = Basket()


def is_missing(value, missing=MISSING):
    return value is missing


def report(options=OPTIONS):
    return options, basket.items, WEIGHTS


def make_counter():
    count = 0

    def add():
        nonlocal count
        count += 1

    return add, lambda: count
