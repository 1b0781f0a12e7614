"""Where the tests' inputs are."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
PROGRAMS = ROOT / "programs"
SHARED = ROOT.parent / "shared"
