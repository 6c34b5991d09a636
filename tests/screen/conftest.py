import pytest

from tests.support.stills import chromium


@pytest.fixture(scope="module")
def page():
    """A function from HTML to a desktop that shows it."""
    with chromium() as draw:
        yield draw
