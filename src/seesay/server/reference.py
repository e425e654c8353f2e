"""The OpenAPI document as a plain page, which a screen reader can walk by its headings."""

import json
import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup, escape

from seesay.server.chat import MODEL

Node = dict[str, Any]
"""A part of the document."""


def reference_page(document: Node, url: str) -> str:
    schemas, groups = document["components"]["schemas"], dict[str, list[Node]]()
    for path, verbs in document["paths"].items():
        for verb, operation in verbs.items():
            content = operation.get("requestBody", {}).get("content", {})
            media = next(iter(content), None)
            body = _name(content[media]["schema"]) if media else None
            route = {"verb": verb.upper(), "path": path, "media": media, "body": schemas.get(body), "takes": body}
            groups.setdefault(operation["tags"][0], []).append(operation | route | {"url": url})
    routes = [route for group in groups.values() for route in group]
    records = {name: schema for name, schema in schemas.items() if all(route["takes"] != name for route in routes)}
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(type=_type, prose=_prose, example=lambda route: " \\\n  ".join(_example(route)))
    template = environment.from_string(files(__package__).joinpath("reference.html").read_text(encoding="utf-8"))
    return template.render(info=document["info"], groups=groups, records=records)


def _name(schema: Node) -> str:
    return str(schema["$ref"].rpartition("/")[2])


def _type(schema: Node) -> str:
    """In words, with links to the records."""
    if "$ref" in schema:
        return Markup('<a href="#{0}">{0}</a>').format(_name(schema))
    if "anyOf" in schema:
        return Markup(" or ").join(map(_type, schema["anyOf"]))
    if "enum" in schema:
        return Markup(" or ").join(Markup("<code>{}</code>").format(json.dumps(value)) for value in schema["enum"])
    if "prefixItems" in schema:
        return Markup("list of {} {}s").format(len(schema["prefixItems"]), _type(schema["prefixItems"][0]))
    if "items" in schema:
        most = f" ({schema['maxItems']:,} at most)" if "maxItems" in schema else ""
        return Markup("list of {}{}").format(_type(schema["items"]), most)
    return "file" if "contentMediaType" in schema else str(schema.get("type", "any"))


def _prose(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _example(route: Node) -> Iterator[str]:
    """The lines of a curl command."""
    body, path = route["body"] or {}, route["path"].format(model=MODEL)
    yield f"curl {'-X POST ' if route['verb'] == 'POST' and not body else ''}{route['url']}{path}"
    if "security" in route:
        yield '-H "Authorization: Bearer $SEESAY_API_KEY"'
    if "examples" in body:
        yield f"-d '{json.dumps(body['examples'][0])}'"
        return
    for name in body.get("required", []):
        yield f"-F {name}=@photo.jpg" if _type(body["properties"][name]) == "file" else f'-F {name}="A dog."'
