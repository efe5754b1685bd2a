"""Pickles what the data frames of pandas and polars would get wrong by themselves."""

from __future__ import annotations

import sys
from typing import Any

from _code_sandbox.fork.reduction import Reduced


def reduce_pandas(value: Any) -> Any:
    """Frames that share memory are listed in a BlockValuesRefs, and so copy before they write. Pickles lack it."""
    pandas = sys.modules["pandas"]
    internals = pandas._libs.internals
    if not hasattr(pandas.Index, "_references"):  # before pandas 2.1
        return NotImplemented
    if type(value) is internals.BlockValuesRefs:
        return type(value), ()
    if isinstance(value, pandas.core.internals.blocks.Block):
        return sharing_block, (Reduced(value.__reduce__()), value.refs)
    if isinstance(value, pandas.Index) and type(value) is not pandas.RangeIndex and value._references is not None:
        return sharing_index, (Reduced(value.__reduce__()), value._references)
    if type(value) is pandas.core.internals.managers.SingleBlockManager:  # its own pickle leaves the block out
        return type(value), (value.blocks[0], value.axes[0])
    return NotImplemented


def sharing_block(block: Any, references: Any) -> Any:
    block.refs = references
    references.add_reference(block)
    return block


def sharing_index(index: Any, references: Any) -> Any:
    index._references = references
    references.add_index_reference(index)
    return index


def reduce_polars(value: Any) -> Any:
    """polars joins a frame's chunks on its own threads before it pickles them, and a child has none of those."""
    polars = sys.modules["polars"]
    if type(value) is polars.DataFrame and value.width:
        return polars.DataFrame, (value.to_dict(),)
    if type(value) is polars.Series and value.n_chunks() > 1:
        return polars.concat, (value.get_chunks(),)
    return NotImplemented
