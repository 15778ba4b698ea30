"""Finds installed fonts for the letters that Matplotlib's own lacks, so that a name in any script shows."""

import unicodedata
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FaceFlags, FT2Font

USUAL = "DejaVu Sans"


@cache
def _fonts() -> list[tuple[str, FT2Font]]:
    """The usual one first. The system is asked afresh, as Matplotlib's list misses fonts that came after it."""
    manager, fonts = font_manager.fontManager, [(USUAL, FT2Font(font_manager.findfont(USUAL)))]
    known = {entry.fname for entry in manager.ttflist}
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(RuntimeError, OSError, ValueError):  # such as a font of coloured bitmaps
            font = FT2Font(path)
            if FaceFlags.SCALABLE in font.face_flags and font.style_name.lower() in ("regular", "book", "w3", "medium"):
                if path not in known:
                    manager.addfont(path)
                fonts.append((font.family_name, font))
    return fonts


@cache
def _family(letter: str) -> str | None:
    if letter.isascii() or FT2Font(font_manager.findfont(USUAL)).get_char_index(ord(letter)):
        return USUAL
    return next((family for family, font in _fonts() if font.get_char_index(ord(letter))), None)


def legible(text: str) -> tuple[str, list[str]]:
    """The text, and the families that draw it. A letter that no font has is given by its number, and not as a box."""
    kept = [letter for letter in text if _family(letter) or unicodedata.category(letter) not in ("Mn", "Cf")]
    shown = "".join(letter if _family(letter) else f"[U+{ord(letter):04X}]" for letter in kept)
    return shown, list(dict.fromkeys([USUAL, *filter(None, map(_family, kept))]))
