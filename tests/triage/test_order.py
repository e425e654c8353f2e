import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from seesay.triage.order import in_reading_order
from seesay.triage.writing import Line

COLUMNS = [
    (150, 0, "A title across the gutter"),
    *((0, 40 + 24 * row, f"left column, line number {row}") for row in range(4)),
    *((320, 40 + 24 * row, f"right column, line number {row}") for row in range(3)),
    (0, 150, "A footer that runs the whole width of the page, under both"),
]


def laid_out(places, degrees=0):
    angle = np.radians(degrees)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    return [Line((corners * (10 * len(text), 20) + (x, y)) @ turn, text, ()) for x, y, text in places]


@given(st.permutations(COLUMNS), st.integers(0, 359))
def test_columns_are_read_one_after_the_other_at_any_angle(places, degrees):
    assert in_reading_order(laid_out(places, degrees)).splitlines() == [text for _, _, text in COLUMNS]


def test_a_receipt_is_read_across():
    places = [(0, 0, "Milk"), (300, 2, "1.20"), (0, 24, "Wholemeal bread, sliced"), (300, 23, "2.50")]
    assert in_reading_order(laid_out(places)) == "Milk 1.20\nWholemeal bread, sliced 2.50"


@given(st.lists(st.tuples(st.integers(0, 300), st.integers(0, 300)), max_size=30))
def test_every_line_is_read_once(spots):
    places = [(x, y, f"w{number}") for number, (x, y) in enumerate(spots)]
    assert sorted(in_reading_order(laid_out(places)).split()) == sorted(text for _, _, text in places)
