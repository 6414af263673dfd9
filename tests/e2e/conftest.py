"""Settings, shared fixtures, and the second run on an older ONNX Runtime.

If FUSEC_ORT names a release, such as ort-1.24, the tests load that one. If FUSEC_ORT_USERS names a file, a run on the
newest release lists there the tests that opened a session, and a run on an older one takes only those.
"""

import os
import sys
from collections import Counter
from contextlib import closing, nullcontext
from pathlib import Path

import pytest
from hypothesis import settings
from runtimes import aside

pytest.register_assert_rewrite("harness")

# A sanitizer's finding must not look like the exit status of a refused input.
os.environ.setdefault("ASAN_OPTIONS", "abort_on_error=1")
os.environ.setdefault("UBSAN_OPTIONS", "halt_on_error=1:abort_on_error=1:print_stacktrace=1")

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

OLDER, USERS = os.environ.get("FUSEC_ORT"), os.environ.get("FUSEC_ORT_USERS")
if OLDER:
    sys.path.insert(0, str(aside(OLDER)))


def pytest_report_header():
    import onnxruntime

    return f"ONNX Runtime {onnxruntime.__version__}"


def thinned(items):
    """Of each test's cases, the first two and every fifth after those."""
    seen = Counter()
    for item in items:
        test = item.nodeid.partition("[")[0]
        seen[test] += 1
        if seen[test] <= 2 or seen[test] % 5 == 0:
            yield item


def pytest_collection_modifyitems(items):
    # The sanitizers make each run five times as slow.
    if os.environ.get("FUSEC_SANITIZED") == "ON" and not os.environ.get("FUSEC_ALL_CASES"):
        items[:] = thinned(items)
    if OLDER:
        items[:] = [item for item in items if not item.get_closest_marker("newest_ort")]
    if OLDER and USERS:
        users = set(Path(USERS).read_text().splitlines())
        items[:] = [item for item in items if item.nodeid in users]


def pytest_sessionstart():
    if USERS and not OLDER and "PYTEST_XDIST_WORKER" not in os.environ:
        Path(USERS).write_text("")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    if OLDER or not USERS:
        return (yield)
    from onnxruntime import InferenceSession

    opened, initialize = set(), InferenceSession.__init__
    if item.get_closest_marker("opens_sessions"):
        opened.add(item.nodeid + "\n")

    def note(*arguments, **options):
        opened.add(item.nodeid + "\n")
        initialize(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(InferenceSession, "__init__", note)
        result = yield
    with open(USERS, "a") as users:
        users.writelines(opened)
    return result


@pytest.fixture(scope="session")
def verifying_runtime():
    from fusec._verify.runtime import Runtime

    with closing(Runtime()) as runtime:
        yield runtime


@pytest.fixture
def verify(tmp_path, capsys, monkeypatch, verifying_runtime):
    """Runs fusec-verify on two files or ModelProtos, and gives its status and text. All runs share one worker."""
    from fusec._verify import comparison, main

    monkeypatch.setattr(comparison, "closing", lambda _: nullcontext(verifying_runtime))

    def verify(before, after, *flags):
        paths = []
        for name, model in [("before.onnx", before), ("after.onnx", after)]:
            paths.append(model if isinstance(model, Path) else tmp_path / name)
            if not isinstance(model, Path):
                paths[-1].write_bytes(model.SerializeToString())
        status = main([str(word) for word in (*paths, *flags)])
        return status, "".join(capsys.readouterr())

    return verify


@pytest.fixture
def work(tmp_path, monkeypatch):
    """An empty folder, which the test runs in."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
