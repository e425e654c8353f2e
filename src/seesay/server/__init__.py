"""The web page and the HTTP APIs, over one `Captioner`. Of these modules, `access` alone needs no extra."""
