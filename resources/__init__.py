"""Files that ship with Evoyard: presets, champions, shaders and icons."""

from pathlib import Path

FOLDER = Path(__file__).parent
