"""Fixtures that the tests share. The tests run against the installed wheel."""

import os

import pytest

import groundwave as gw


@pytest.fixture(params=["cpu", "wgpu", "cuda"])
def device(request):
    """Each kind of device. A test is skipped for one that the machine lacks, unless it is required."""
    try:
        gw.device_name(request.param)
    except gw.DeviceError as error:
        if request.param in os.environ.get("GROUNDWAVE_TEST_DEVICES", "").split():
            raise
        pytest.skip(f"there is no {request.param} device: {error}")
    return request.param


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, and leaves no limit behind."""
    monkeypatch.chdir(tmp_path)
    yield
    gw.set_memory_limit(None)
