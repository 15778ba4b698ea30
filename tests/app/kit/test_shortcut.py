import os
import shlex
import sys
from configparser import ConfigParser
from pathlib import Path

import pytest

from app.kit import shortcut

ODD = '/a b/100%/$x/"q"/evoyard-window'


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has a link of its own")
def test_it_starts_this_installation_whatever_its_folder_is_called(tmp_path, monkeypatch):
    monkeypatch.setattr(shortcut, "which", lambda *_, **__: ODD)
    script = shortcut.make_shortcut(tmp_path, "darwin")
    assert shlex.split(script.read_text(), comments=True) == ["exec", ODD]
    (entry := ConfigParser(interpolation=None)).read(path := shortcut.make_shortcut(tmp_path, "linux"))
    assert entry["Desktop Entry"]["Exec"] == r'"/a b/100%%/\\$x/\\"q\\"/evoyard-window" %f'
    assert Path(entry["Desktop Entry"]["Icon"]).is_file()
    assert os.access(script, os.X_OK)
    assert os.access(path, os.X_OK)
