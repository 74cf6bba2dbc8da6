import os
import shutil

import pytest

from tests.support import CORPORA


def pytest_runtest_setup(item):
    """Tests that need something from outside skip without it. With RTSCORE_NO_SKIPS set, they fail."""
    needs = {
        "corpora": (CORPORA.is_dir(), "the corpora are not in ../shared/corpora"),
        "sctk": (shutil.which("sctk"), "Debian's sctk is not installed"),
        "chromium": (shutil.which("chromium"), "chromium is not installed"),
        "model": (
            os.environ.get("RTSCORE_NO_SKIPS") or os.environ.get("RTSCORE_DOWNLOADS"),
            "set RTSCORE_DOWNLOADS=1 to fetch a model",
        ),
    }
    for marker, (is_met, reason) in needs.items():
        if item.get_closest_marker(marker) and not is_met:
            (pytest.fail if os.environ.get("RTSCORE_NO_SKIPS") else pytest.skip)(reason)


@pytest.fixture
def write(tmp_path):
    """Write text or bytes under a name, and give the path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
