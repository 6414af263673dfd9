"""What patterns and conditions match. The cases are the tests of the files in matching/."""

from pathlib import Path

import pytest
from harness import FUSEC, call

pytestmark = pytest.mark.usefixtures("work")

CASES = Path(__file__).parent / "matching"


def test_every_case_matches_or_not_as_it_says():
    count = sum(path.read_text().count("\ntest ") for path in CASES.glob("*.fuse"))
    assert call(FUSEC, "test", "--no-stdlib", CASES).stdout.endswith(f"{count} passed, 0 failed\n")
