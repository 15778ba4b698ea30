"""Encodes pictures as an MP4 or a GIF, with the ffmpeg that imageio-ffmpeg ships."""

import subprocess
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage

from evolution.files import staged
from sim.errors import UserError

FRAME_RATE = 25  # a second, or the nearest rate that is a whole number of steps for each frame
# Players guess at an untagged video's colours, and seldom guess what ffmpeg did.
TAGS = "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1"


@dataclass(frozen=True)
class VideoFormat:
    size: QSize  # as if on screen, which sets the size of the caption
    sharpness: float
    options: str


FORMATS = {
    ".mp4": VideoFormat(
        QSize(854, 480),
        1.5,
        f"-f mp4 -c:v libx264 -preset veryfast -crf 20 -vf scale=1280:720:out_color_matrix=bt709,format=yuv420p,{TAGS}",
    ),
    ".gif": VideoFormat(
        QSize(640, 360),
        1,
        "-f gif -vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none",
    ),
}


def save_video(images: Iterable[QImage], chosen: VideoFormat, path: Path, rate: float = FRAME_RATE) -> None:
    """The images must have the format's size. If they stop with an exception, no file is left."""
    from imageio_ffmpeg import get_ffmpeg_exe

    size = chosen.size * chosen.sharpness
    source = f"-y -v error -f rawvideo -pix_fmt bgr0 -s {size.width()}x{size.height()} -r {rate:.4f} -i -"
    with staged(path) as scratch:
        command = [get_ffmpeg_exe(), *source.split(), *chosen.options.split(), f"file:{scratch}"]
        # imageio's own writer ignores the exit status, and would pass off a broken file as saved.
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as ffmpeg:
            assert ffmpeg.stdin
            with suppress(BrokenPipeError):  # it has failed, and says why below
                for image in images:
                    ffmpeg.stdin.write(image.constBits())
            _, complaint = ffmpeg.communicate()
        if ffmpeg.returncode:
            raise UserError(f"{path} was not saved. ffmpeg says: {complaint.decode(errors='replace').strip()}")
