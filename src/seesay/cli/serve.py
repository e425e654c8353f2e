"""`seesay serve`."""

import signal
from contextlib import suppress
from typing import Annotated

from typer import Option

from seesay.cli import shared
from seesay.errors import missing_extra
from seesay.options import Options
from seesay.progress import note


def serve(
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. Any address but loopback needs an API key.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free port.")] = 7337,
    api_key: Annotated[
        str | None, Option(metavar="KEY", envvar="SEESAY_API_KEY", help="The key that clients must send.")
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A name or address that clients use for this computer. Repeat it."),
    ] = None,
    queue: Annotated[int, Option(min=1, metavar="REQUESTS", help="The most in hand at once. More get 503.")] = 32,
    select: shared.SelectOption = "checked",
    beams: shared.Beams = "1,2,3",
    neutral: shared.Neutral = False,
    model: shared.Model = None,
    detector: shared.Detector = None,
    vectors: shared.Vectors = None,
    threshold: shared.Threshold = None,
    device: shared.DeviceOption = "auto",
    precision: shared.PrecisionOption = "auto",
) -> None:
    """Serve a web page, and an API that OpenAI's and Ollama's clients speak."""
    from seesay.captioner import Captioner
    from seesay.server.access import Access

    options = Options(model, detector, vectors, select, shared.widths_of(beams), threshold, neutral, device, precision)
    access = Access(host, allow_host or [], api_key)
    try:
        import python_multipart  # noqa: F401  (FastAPI misses it only later, and with another error)

        from seesay.server.app import create_app
        from seesay.server.running import addresses, listen, server_for
    except ImportError as error:
        raise missing_extra("server", "Serving") from error

    with listen(access, port) as listener:
        captioner = Captioner(options)
        captioner.prepare()  # Now, so that a bad model stops the start and the first client does not wait.
        server = server_for(create_app(captioner, access, queue))
        if access.is_everywhere and not access.allowed_hosts:
            note("Other devices are refused until --allow-host names the address that they use for this computer.")
        # The server answers the requests in hand, and then passes the signal on.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            shared.show(f"Seesay is at {' and '.join(addresses(access, listener))} (Ctrl+C stops it)")
            server.run([listener])
