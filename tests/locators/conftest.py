import functools

import pytest

from deskhand.desktops.sandbox import Sandbox
from tests.support.apps import open_app


@pytest.fixture(scope="module")
def box():
    with Sandbox((900, 600), launcher=False) as sandbox:
        yield sandbox


@pytest.fixture
def qt(box):
    return functools.partial(open_app, box, "qt")
