import pytest

from seesay.datasets import CaptionedPicture, Objects, read_dataset, read_objects, read_synonyms
from seesay.errors import UsageError
from seesay.metrics import Evaluator
from seesay.metrics.chair import Chair, ObjectWords

LABELS = ["person", "dog", "hot dog", "bear", "teddy bear", "toilet", "chair", "train", "bus", "tie", "wine glass"]
SYNONYMS = {"man": "person", "baby": "person", "passenger": "person", "seat": "chair", "puppy": "dog", "bow": "tie"}
PICTURES = [CaptionedPicture("1", "a.jpg"), CaptionedPicture("2", "b.jpg")]


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("Two MEN and their puppies.", [("MEN", "person"), ("puppies", "dog")]),
        ("Hot dogs and a teddy bear's chair", [("Hot dogs", "hot dog"), ("teddy bear", "teddy bear"), ("chair",) * 2]),
        ("It is hot, dogs pant", [("dogs", "dog")]),
        ("A baby bear and a baby", [("baby bear", "bear"), ("baby", "person")]),
        ("A baby animal on the train tracks", []),
        ("A passenger train", [("passenger train", "train")]),
        ("A toilet with the seat up", [("toilet", "toilet")]),
        ("An empty seat", [("seat", "chair")]),
        ("A bow tie", [("bow tie", "tie")]),
        ("A bus, buses, ties", [("bus", "bus"), ("buses", "bus"), ("ties", "tie")]),
        ("A wine glass, wine glasses", [("wine glass", "wine glass"), ("wine glasses", "wine glass")]),
        ("A dog-shaped cloud", []),
    ],
)
def test_the_published_rules(caption, expected):
    mentions = ObjectWords(LABELS, SYNONYMS).mentions(caption)
    assert [(caption[start:end], label) for start, end, label in mentions] == expected


def test_a_synonym_without_letters_is_passed_over():
    assert ObjectWords(["dog"], {"_": "dog"}).mentions("A _ dog") == [(4, 7, "dog")]


def test_scores_worked_out_by_hand():
    objects = Objects([frozenset({"dog", "chair"}), frozenset({"bus"}), frozenset({"bear"})], frozenset(LABELS))
    evaluator = Evaluator([["A man with a dog."], ["A bus."], ["A bear."]], objects=objects, synonyms=SYNONYMS)
    # The man is true because a reference names him. The train is invented, and counts each time.
    scores = evaluator.score(["A man and a puppy.", "A train passes a train and a bus.", None])
    corpus = scores.corpus()
    assert [corpus[name] for name in ("chair_s", "chair_i", "recall", "length")] == pytest.approx(
        [100 / 3, 100 * 2 / 5, 100 * 3 / 5, 13 / 3]
    )
    assert [[mention.label for mention in found] for found in scores.invented] == [[], ["train", "train"], []]


def test_without_synonyms_only_labels_count_and_the_signature_says_so():
    evaluator = Evaluator([["Grass."]], objects=Objects([frozenset()], frozenset(LABELS)))
    assert [mention.label for mention in evaluator.score(["A man and two dogs."]).invented[0]] == ["dog"]
    assert "words:labels-only" in evaluator.signatures["chair_s"]


def test_references_name_the_objects_that_the_published_rules_found(data):
    """The file holds what the published rules find in the references. Their inflector misses a single "bus"."""
    pictures = read_dataset(data / "coco", split="val")
    objects = read_objects(data / "coco" / "objects_val.json", pictures)
    words = ObjectWords(objects.labels, read_synonyms(data / "metrics" / "chair_synonyms.txt"))
    chair = Chair(words, objects.present, [picture.captions for picture in pictures])
    assert set().union(*(ours - theirs for ours, theirs in zip(chair.present, objects.present, strict=True))) == {"bus"}


def test_objects_come_from_instance_files_and_label_files(write):
    instances = {
        "images": [{"id": 1, "file_name": "a.jpg"}, {"id": 9, "file_name": "z.jpg"}],
        "categories": [{"id": 5, "name": "dog"}, {"id": 6, "name": "cat"}],
        "annotations": [{"image_id": 1, "category_id": 5}, {"image_id": 1, "category_id": 5}],
    }
    objects = read_objects([write("instances.json", instances), write("more.json", {"b.jpg": []})], PICTURES)
    assert objects == Objects([{"dog"}, set()], {"dog", "cat"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"1": ["dog"]}, r"no entry for 1 picture \(b.jpg\)"),
        ({"1": "dog"}, "must be a list of labels"),
        ([], "must be a COCO instances file"),
        ({"annotations": [{"image_id": 1, "caption": "A dog."}]}, "not its captions file"),
        ({"annotations": [{"image_id": 1, "category_id": 2}], "categories": [{"id": 1, "name": "dog"}]}, "not in 'cat"),
    ],
)
def test_bad_objects_are_explained(write, content, cause):
    with pytest.raises(UsageError, match=f"objects.json: .*{cause}"):
        read_objects(write("objects.json", content), PICTURES)


def test_synonyms_are_read_as_typed(write):
    path = write("synonyms.txt", "\ufeffDog,  Puppy ;hot  pup,\r\n\r\ncat\r\n")
    assert read_synonyms(path) == {"dog": "dog", "puppy": "dog", "hot pup": "dog", "cat": "cat"}
    with pytest.raises(UsageError, match="not a list of synonyms"):
        read_synonyms(write("objects.json", {"1": ["dog"]}))
