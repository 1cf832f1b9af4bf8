"""Long lists, a page at a time."""

import math
from collections.abc import Sequence
from typing import TypeVar

import streamlit as st

Item = TypeVar("Item")


def paged(items: Sequence[Item], size: int) -> Sequence[Item]:
    with st.container():
        page = st.pagination(math.ceil(len(items) / size)) if len(items) > size else 1
    return items[(page - 1) * size : page * size]
