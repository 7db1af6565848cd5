"""Installed fonts for the characters that the style's font lacks, such as Chinese ones."""

import os
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

PLACEHOLDERS = ("Last Resort", "LastResort", "Adobe Blank")  # these claim every character


def add_fonts(figure: Figure) -> str:
    """Gives each text the fonts that it needs. Returns the characters that no font has."""
    missing: dict[str, None] = {}
    for text in figure.findobj(Text):
        if (words := text.get_text()).isascii():
            continue
        own = font_manager.findfont(text.get_fontproperties())
        found = {c: _family_with(c) for c in words if c.isprintable() and not _has(own, c)}
        others = dict.fromkeys(filter(None, found.values()))
        text.set_fontfamily([*text.get_fontfamily(), *others])
        missing |= {character: None for character, family in found.items() if not family}
    return "".join(missing)


@cache
def _family_with(character: str) -> str | None:
    return next((name for name, path in _families().items() if _has(path, character)), None)


@cache
def _families() -> dict[str, str]:
    """The regular face of each family, sans-serif ones first."""
    manager = font_manager.fontManager
    # matplotlib lists the system's fonts once, and so misses any that were installed since.
    for path in sorted(set(font_manager.findSystemFonts()) - {f.fname for f in manager.ttflist}):
        with suppress(OSError, RuntimeError, ValueError):
            manager.addfont(path)
    return {
        font.name: font.fname
        for font in sorted(manager.ttflist, key=lambda f: ("Sans" not in f.name, f.name, f.fname))
        if (font.style, font.weight) == ("normal", 400) and not font.name.startswith(PLACEHOLDERS)
        if os.path.exists(font.fname)
    }


def _has(path: str, character: str) -> bool:
    return bool(font_manager.get_font(path).get_char_index(ord(character)))
