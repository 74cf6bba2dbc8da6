import gc
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

import pytest

from tests.support import CORPORA, written

NEEDS = {
    "corpora": (CORPORA.is_dir(), "the corpora are not in ../shared/corpora"),
    "sctk": (shutil.which("sctk"), "Debian's sctk is not installed"),
    "chromium": (shutil.which("chromium"), "chromium is not installed"),
    "model": (
        os.environ.get("RTSCORE_NO_SKIPS") or os.environ.get("RTSCORE_DOWNLOADS"),
        "set RTSCORE_DOWNLOADS=1 to fetch a model",
    ),
}


def pytest_collection_finish():
    """The collector would search thousands of tests and all of Numba for cycles, again and again."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)


def pytest_runtest_setup(item):
    """Tests that need something from outside skip without it. With RTSCORE_NO_SKIPS set, they fail."""
    for marker, (is_met, reason) in NEEDS.items():
        if item.get_closest_marker(marker) and not is_met:
            (pytest.fail if os.environ.get("RTSCORE_NO_SKIPS") else pytest.skip)(reason)


@pytest.fixture
def tmp_path(tmp_path_factory):
    """pytest's own lists all the earlier folders to number the next, and there are thousands."""
    return Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))


@pytest.fixture
def write(tmp_path):
    return partial(written, tmp_path)
