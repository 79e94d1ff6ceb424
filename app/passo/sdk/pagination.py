"""Long tables show one page at a time."""

TABLE_PAGE_SIZE = 60  # rows


def get_page_range(index: int, item_count: int, page_size: int = TABLE_PAGE_SIZE) -> range:
    """The indices of the page that holds `index`. A negative `index` gives the first page."""
    start = max(index, 0) // page_size * page_size
    return range(start, min(start + page_size, item_count))
