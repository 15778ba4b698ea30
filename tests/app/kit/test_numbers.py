import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QLocale, Qt
from PySide6.QtTest import QTest

from app.kit.numbers import NumberBox, read_number
from sim.errors import UserError


@given(st.decimals(-999, 999, places=4), st.sampled_from(".,"))
def test_either_mark_begins_a_fraction(number, mark):
    assert read_number(str(number).replace(".", mark)) == float(number)


@given(st.integers(-(10**9), 10**9), st.sampled_from(",.' "))
def test_any_mark_groups_a_whole_number(number, mark):
    assert read_number(f"{number:,}".replace(",", mark), whole=True) == number


def test_a_comma_before_three_digits_is_settled_by_the_range_or_refused():
    assert [read_number("1,500", low=low, high=high) for low, high in ((1, 2), (10, 1e4))] == [1.5, 1500]
    assert [read_number(text) for text in ("1.234,5", "1,234.5", "0,125", "1,2,3", "nan")] == [
        1234.5,
        1234.5,
        0.125,
        None,
        None,
    ]
    with pytest.raises(UserError, match=r"could mean 1\.5 or 1500"):
        read_number("1,500")


@pytest.mark.parametrize("locale", ["de_DE", "en_US", "fr_FR", "ar_EG"])
def test_a_box_reads_the_same_in_every_locale(qtbot, locale):
    usual = QLocale()
    QLocale.setDefault(QLocale(locale))
    qtbot.addWidget(box := NumberBox(0, 50, 1, suffix=" N"))
    QLocale.setDefault(usual)
    for text, value in (("0.35", 0.35), ("1.5", 1.5), ("0,35", 0.35), ("12", 12), ("99", 12), ("1,2,3", 12)):
        box.selectAll()
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)
        assert (box.value(), float(box.cleanText())) == (value, value)
