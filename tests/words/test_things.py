import pytest
from hypothesis import given
from hypothesis import strategies as st

from seesay.words.things import Things, _lexicon


@pytest.fixture(scope="module")
def things(labels, vectors):
    return Things(labels, vectors)


@pytest.mark.parametrize(
    ("caption", "named"),
    [
        ("A man eating a hot dog.", "person, hot dog"),
        ("Two HOT-DOGS and some knives.", "hot dog, knife"),
        ("Teddy bears on a sofa.", "teddy bear, couch"),
        ("An orange cat.", "cat"),
        ("An orange and white bus.", "bus"),
        ("A white and orange plate.", ""),
        ("An orange and a banana.", "orange, banana"),
        ("An orange sitting on a plate.", "orange"),
        ("A hand holding a remote.", "remote"),
        ("A hut in a remote area.", ""),
        ("Puppies, ponies, geese, busses and benches.", "dog, horse, bird, bus, bench"),
        ("Children and women.", "person, person"),
        ("A baby elephant.", "elephant"),
        ("An elephant with her baby.", "elephant"),
        ("A baby sitting on the floor.", "person"),
        ("A passenger train.", "train"),
        ("An empty train station by a bus stop.", ""),
        ("A dog runs through a field.", "dog"),
        ("A cow stands in a field.", "cow"),
        ("A man skis down a hill.", "person"),
        ("A woman standing next to skis.", "person, skis"),
        ("The dog's bowl.", "dog, bowl"),
        ("A cat-shaped clock.", "clock"),
        ("A clock tower.", "clock"),
        ("A street with no cars.", ""),
        ("A mouse on a branch.", ""),
        ("A mouse next to a laptop.", "mouse, laptop"),
        ("A bat hanging in a cave.", ""),
        ("A boy swinging a bat.", "person, baseball bat"),
        ("A stuffed elephant.", ""),
        ("A lion, a goat, a guitar, a rocket, a helicopter, wine, toast and a pancake.", ""),
        ("A plate, a hat, shoes and a mirror on a desk by the window.", ""),
        ("A game of baseball in a bathroom.", ""),
        ("A frizbee and a raquet.", "frisbee, tennis racket"),
        ("A bear crossing a river.", "bear"),
        ("Three sheep stand in a field.", "sheep"),
        ("A couple walking on a beach.", "person"),
        ("A couple of zebras.", "zebra"),
        ("A man next to bike on a road.", "person, bicycle"),
        ("A man learning to ski.", "person"),
        ("A kid surfing.", "person"),
        ("A baby monkey sitting with its mother.", ""),
        ("A cowboy hat, a lady bug, a horse shoe and a pedestrian bridge at a farmers market.", ""),
        ("A panda bear, a snow man and a toy fire truck.", ""),
        ("A bird's nest and men's shoes.", ""),
        ("A stuffed animal and a cat.", "cat"),
        ("A painting of a ship at sea.", ""),
        ("A dog by a statue of a man.", "dog"),
        ("Lions with manes under weather vanes.", ""),
        ("A street with no cars or people.", ""),
        ("A zxqvy.", ""),
        ("", ""),
    ],
)
def test_what_a_caption_is_held_to(things, caption, named):
    assert ", ".join(claim.labels[0] for claim in things.claims(caption) if claim.binding) == named


def test_the_lexicon_speaks_of_real_labels(labels):
    lexicon = _lexicon()
    assert len(labels) == 80
    assert {*lexicon["names"], *lexicon["may_name"], *(x for kin in lexicon["kin"].values() for x in kin)} <= {*labels}


def test_every_name_binds_its_label(things):
    for name, labels in things.names.items():
        assert [(claim.labels, claim.binding) for claim in things.claims(f"The {name}.")] == [(labels, True)], name


@given(
    st.text() | st.lists(st.sampled_from(["hot", "dog", "orange", "and", ",", "a", "İ", "baby", "to"])).map(" ".join)
)
def test_claims_lie_in_order_within_any_text(things, text):
    edges = [edge for claim in things.claims(text) for edge in (claim.noun.start, claim.noun.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
