from PySide6.QtGui import QTextDocumentFragment

from app.kit.plotting import Plot, pen
from app.kit.theme import DARK, LIGHT, theme
from app.kit.widgets import plain


def test_a_plot_follows_the_theme(qtbot, pixels):
    plot = Plot("Fitness", "Generation", legend=True)
    qtbot.addWidget(plot)
    plot.plot([0, 1], [0, 1], pen=pen(theme.series(1)), name=plain("<b>x"))
    plot.resize(400, 300)
    plot.show()
    assert pixels.count(plot, LIGHT.surface, 0) > 80_000
    assert pixels.count(plot, LIGHT.series[1]) > 200
    theme.apply(dark=True)
    assert pixels.count(plot, DARK.surface, 0) > 80_000


def test_markup_stays_text():
    typed = '<b>x &amp; <img src="y">  z'
    assert QTextDocumentFragment.fromHtml(plain(typed)).toPlainText() == typed
