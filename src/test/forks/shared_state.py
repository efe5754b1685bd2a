"""A cell whose variables share state. `exercise` changes that state, and must print the same in a fork as here."""

import array
import dataclasses
import functools
import random
import types
from os import environ
from random import random as draw

import numpy as np
import pandas as pd

import library
from library import MISSING, OPTIONS, WEIGHTS, basket


def make_counter():
    count = 0

    def add():
        nonlocal count
        count += 1

    return add, lambda: count


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        wrapper.calls += 1
        return function(*arguments)

    wrapper.calls = 0
    return wrapper


@logged
def factorial(n):
    return n * factorial(n - 1) if n else 1


@dataclasses.dataclass
class Holder:
    item: object


class Child(Holder):
    def __repr__(self):
        return "child " + super().__repr__()


class Tagged(np.ndarray):
    pass


add, current = make_counter()
nested_closures = Holder(make_counter())
library_add, library_current = library.make_counter()

early_view = np.arange(12.0)[2:]
base = early_view.base
views = {"grid": base.reshape(3, 4).T, "reversed": base[::-2], "bits": base.view("i8"), "held": Holder([base[3:4]])}
windows = np.lib.stride_tricks.sliding_window_view(base, 3)
broadcast = np.broadcast_to(base[:2], (2, 2))
masked = np.ma.masked_array(base, base > 9, fill_value=-1)
matrix = np.asmatrix(base)
tagged = base.view(Tagged)
tagged.tag = "kept"
permuted = np.arange(24).reshape(2, 3, 4).transpose(1, 0, 2).copy("K")
permuted_part = permuted[1]
swapped = np.arange(3, dtype=">i4")
swapped_part = swapped[1:]
records = np.zeros(2, [("n", "i4"), ("x", "f8")])
field = records["x"]
days = np.array(["2020-01-01", "2020-01-02"], "M8[D]")
last_day = days[1:]
objects = np.array([[1], "a", None], object)
objects_part = objects[:2]
objects[2] = objects
frozen = np.zeros(2)
thawed = frozen[:]
frozen.flags.writeable = False
raw = bytearray(4)
over_raw = np.frombuffer(raw, "u1", offset=1)
typed = array.array("d", [1, 2])
over_typed = np.asarray(typed)
growing = np.arange(3)
oddities = [np.empty((0, 2)), np.array(5), np.ma.masked, np.array(["ab"]), np.zeros(2, bool)]

frame = pd.DataFrame({"a": [1, 2, 3], "b": [4, 5, 6], "name": list("xyz"), "when": pd.date_range("2020", periods=3)})
frame["kind"] = frame["name"].astype("category")
column, rows, shallow = frame["a"], frame.iloc[:2], frame.copy(deep=False)
index = pd.Index(frame["b"])
alone = pd.DataFrame({"v": [1.0, 2.0]})
values = alone.to_numpy()
backing = np.zeros((2, 2))
backed = pd.DataFrame(backing, copy=False)
grouped = frame.groupby(["name", "a"])["b"].sum()

table = {"a": 1}
keys, proxy = table.keys(), types.MappingProxyType(table)
OPTIONS["before"] = 1
basket.items.append("before")
WEIGHTS[0] = 1
random.seed(1)
np.random.seed(1)


def exercise():
    add(), nested_closures.item[0](), library_add()
    print(current(), nested_closures.item[1](), library_current(), factorial(3), factorial.calls, Child(1))

    base[:4] = 7
    views["grid"][0, 2] = 8
    masked[5] = 9
    print(base, early_view, views, windows[0], broadcast, masked.filled(), matrix, tagged, tagged.tag)
    print(early_view.base is base, broadcast.flags.writeable, frozen.flags.writeable, views["grid"].strides)
    permuted_part[:], swapped_part[0], field[1], objects_part[1], thawed[0], over_raw[0], typed[1] = range(7)
    last_day[0] += 1
    growing.resize(4, refcheck=False)
    print(permuted, permuted.strides, repr(swapped), records, days, objects[:2], objects[2] is objects)
    print(frozen, raw, over_typed, growing, oddities, oddities[2] is np.ma.masked)

    column.iloc[0] = 10
    frame.loc[1, "b"] = 20
    shallow.loc[2, "a"] = 30
    alone.loc[0, "v"] = 40
    backing[0, 0] = 50
    print(frame, column, rows, shallow, index, values, backed, grouped, sep="\n")

    table["b"] = OPTIONS["after"] = WEIGHTS[1] = 2
    basket.items.append("after")
    environ["SHARED"] = "yes"
    print(keys, proxy, library.report(), library.is_missing(MISSING), library.os.environ["SHARED"])
    print(draw(), random.random(), np.random.rand())
