import pytest

from seesay.words.neutral import neutral


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("A man riding his bike.", "A person riding their bike."),
        ("Two women and a little girl.", "Two people and a little child."),
        ("Boys playing with a policeman.", "Children playing with a police officer."),
        ("A man and a woman are dancing.", "Two people are dancing."),
        ("A young man and woman on a bench.", "Two young people on a bench."),
        ("Two men and a woman.", "Three people."),
        ("A group of men and women.", "A group of people."),
        ("A boy and a girl.", "Two children."),
        ("A bride and groom cutting a cake.", "Two newlyweds cutting a cake."),
        ("A woman with a dog next to her.", "A person with a dog next to them."),
        ("A woman brushing her teeth.", "A person brushing their teeth."),
        ("A man smiles as he catches a ball.", "A person smiles as they catch a ball."),
        ("A girl laughs while she is eating.", "A child laughs while they are eating."),
        ("A man grins as he flies a kite.", "A person grins as they fly a kite."),
        ("A man taking a photo of himself.", "A person taking a photo of themselves."),
        ("A female athlete running.", "An athlete running."),
        ("Male tennis player serving.", "Tennis player serving."),
        ("A woman grooms a horse.", "A person grooms a horse."),
        (
            "A woman in her living room with her left hand raised.",
            "A person in their living room with their left hand raised.",
        ),
        ("A happy young man and woman.", "Two happy young people."),
        ("Seven men and two women.", "Nine people."),
        ("An old man and a woman.", "An old person and a person."),
        ("A little boy and a little girl.", "Two little children."),
        ("A dog beside a man and a woman.", "A dog beside two people."),
        ("A male and a female lion.", "Two lions."),
        ("A male surfing a wave.", "A person surfing a wave."),
        ("A baby boy with a lady bug.", "A baby with a lady bug."),
        ("A female umpire.", "An umpire."),
        ("A man made a cake.", "A person made a cake."),
        ("A man-made lake by a mansion.", "A man-made lake by a mansion."),
    ],
)
def test_neutral(caption, expected):
    assert neutral(caption) == expected
    assert neutral(expected) == expected
