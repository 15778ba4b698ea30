"""Each paper's claims and figures, in a package with its task's name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PaperPresets:
    task: str  # its kind, with which the names of its presets, champions and studies begin
    subject: str  # what lists call it
    treatments: str  # the preset that has the paper's own


PAPERS = (
    PaperPresets("wall", "Quadruped", "wall-baselines"),
    PaperPresets("lander", "Lander", "lander-paper"),
)
FIRST_DESIGN = "wall-lexicase"  # what the Design page opens with
CREDIT = (
    "The wall-crossing quadruped follows Moore and Stanton (2018), and the lunar lander Akinci and Philippides (2019)."
)
