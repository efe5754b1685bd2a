"""A cell whose variables, where their names begin with `no_`, cannot act in a fork as they do here."""

import ctypes
import logging
import mmap
import sqlite3
import tempfile

import numpy as np

no_writer = open("log", "w+")
no_writer.write("text" * 4)
no_writer.flush()
no_reader = open("log")
no_nested_file = {"inside": [no_reader]}
no_closure = (lambda file: lambda: file.read())(no_reader)
no_map = mmap.mmap(no_writer.fileno(), 0)
no_array_map = np.memmap("log", "u1", "r+")
no_view_of_a_map = [np.asarray(no_array_map)[1:]]
no_array_over_a_map = np.frombuffer(no_map, "u1")
sum_of_a_map = no_array_map + 1
raw = bytearray(4)
no_memory_view = memoryview(raw)
no_integer = ctypes.c_int32.from_buffer(raw)
records = np.zeros(2, [("n", "i4")])
no_record = records[0]
no_connection = sqlite3.connect(":memory:")
no_folder = tempfile.TemporaryDirectory()
no_iterator = iter({"a": 1}.items())
no_logger = logging.getLogger("ours")
no_logger.setLevel(logging.DEBUG)
