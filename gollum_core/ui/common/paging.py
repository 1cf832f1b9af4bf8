"""Long lists, a page at a time."""

import math
from collections.abc import Sequence
from typing import TypeVar

import streamlit as st

Item = TypeVar("Item")


def paged(items: Sequence[Item], size: int, key: str) -> Sequence[Item]:
    with st.container():
        pages = math.ceil(len(items) / size)
        page = st.pagination(pages, key=f"{key}-{pages}") if pages > 1 else 1
    return items[(page - 1) * size : page * size]
