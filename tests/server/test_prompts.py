import pytest
from hypothesis import given
from hypothesis import strategies as st

from seesay.server.prompts import asks_only_for_a_description

CLIENTS = [
    # PhotoPrism's default, then those of NVDA's AI Content Describer (three releases) and OpenAI add-ons.
    "Create a caption with exactly one sentence in the active voice that describes the main visual content. Begin with "
    "the main subject and clear action. Avoid text formatting, meta-language, and filler words.",
    "Describe this image succinctly, but in as much detail as possible.",
    "Describe this image succinctly, but in as much detail as possible to someone who is blind. If there is text, "
    "ensure it is included in your response.",
    "Describe this image succinctly, but in as much detail as possible. If there is text, ensure it is included in "
    "your response exactly as shown.",
    "Describe the images in as much detail as possible.",
]
PLAIN = [
    *CLIENTS,
    "",
    " \n",
    "describe",
    "DESCRIBE THIS PHOTO, PLEASE!",
    "What is in this picture?",
    "What's in this image?",
    "What\u2019s this?",
    "What do you see?",
    "Describe\nthis\timage.",
    "Tell me what you see in this photo.",
    "Describe the contents of this screenshot.",
    "What does this image show?",
    "Can you describe this for me?",
    "Describe what you see in 1-2 sentences.",
    "Write alt text for this image, under 125 characters.\r\nBe brief.",
    "Describe this for a blind person.",
    "Hello, describe the photo in a few words for someone who cannot see it.",
    "Describe this image in one or two sentences for visually impaired users.",
    "Write alt text for a screen reader.",
    "What can be seen in this picture?",
]
OTHER = [
    "Is this the 5 mg bottle?",
    "is this the 5 mg bottle",
    "Describe whether it is safe to cross",
    "Describe the dosage.",
    "Describe the use of this.",
    "Describe the contents of this.",
    "What is this in English?",
    "Describe the colour of the traffic light.",
    "What is this pill?",
    "What is this for?",
    "What is the main text?",
    "What is in it?",
    "Is this a photo",
    "Does this show the main screen",
    "How many people are in this picture?",
    "Tell me how to use this.",
    "Read the label.",
    "The same?",
    "Mine?",
    "?",
    "5",
    "\N{PILL}",
    "¿Es este el frasco de 5 mg?",
    "这是什么药",
    "Only one",
]


@pytest.mark.parametrize("prompt", PLAIN)
def test_a_plain_request(prompt):
    assert asks_only_for_a_description(prompt)


@pytest.mark.parametrize("prompt", OTHER)
def test_anything_else(prompt):
    assert not asks_only_for_a_description(prompt)


@given(st.sampled_from(PLAIN), st.sampled_from(OTHER[:-1]), st.sampled_from([" ", "\n", ". ", " and "]), st.booleans())
def test_a_plain_request_does_not_hide_a_question(plain, question, joint, is_first):
    if len(question) > 1:
        assert not asks_only_for_a_description(joint.join([plain, question] if is_first else [question, plain]))
