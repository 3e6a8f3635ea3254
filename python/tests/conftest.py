from pathlib import Path
from typing import Any

import pytest


@pytest.fixture(params=["cpu", "gpu"])
def backend(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def drop() -> dict[str, Any]:
    """Four balls fall 1 m onto the ground."""
    ball = {"name": "ball", "shape": {"type": "sphere", "radius": 0.25}, "mass": 2, "position": [0, 1.25, 0]}
    return {
        "static": [{"name": "ground", "shape": {"type": "plane"}}],
        "body": [ball | {"grid": {"count": [4, 1, 1], "spacing": 1}}],
        "gauge": [{"target": "ground"}],
    }
