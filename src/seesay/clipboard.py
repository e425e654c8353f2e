"""The picture that was last copied."""

from pathlib import Path

from PIL import Image, ImageGrab, UnidentifiedImageError

from seesay.errors import PictureError, SetupError, UsageError, gist_of
from seesay.pictures import cause_of

NAME = "<clipboard>"


def copied_pictures() -> list[Image.Image | Path]:
    """The copied picture or screenshot; on Windows, perhaps several copied files."""
    try:
        copied = ImageGrab.grabclipboard()
    except NotImplementedError as error:
        raise SetupError("Reading the clipboard needs xclip on X11, or wl-clipboard on Wayland.") from error
    except ChildProcessError as error:
        raise SetupError(f"The clipboard cannot be read: {gist_of(error)}") from error
    except UnidentifiedImageError:  # Some programs hand over their text when asked for a picture.
        copied = None
    except Exception as error:  # Decoders raise errors of every class on damaged input.
        raise PictureError(NAME, cause_of(error)) from error
    if not copied:
        raise UsageError("The clipboard holds no picture. Copy one, or take a screenshot, and try again.")
    return [Path(name) for name in copied] if isinstance(copied, list) else [copied]
