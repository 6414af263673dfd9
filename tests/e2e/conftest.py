import os

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("harness")

# A sanitizer's finding must not look like the exit status of a refused input.
os.environ.setdefault("ASAN_OPTIONS", "abort_on_error=1")
os.environ.setdefault("UBSAN_OPTIONS", "halt_on_error=1:abort_on_error=1:print_stacktrace=1")

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
