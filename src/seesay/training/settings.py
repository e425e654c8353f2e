"""Checking and reading a recipe, of either kind."""

import tomllib
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from seesay.errors import UsageError, unreadable

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

AnyRecipe = TypeVar("AnyRecipe", bound="DataclassInstance")
Bounds = Mapping[str, tuple[float, float]]


def check_settings(recipe: "DataclassInstance", whole: Bounds, real: Bounds) -> None:
    """A setting with no bounds is a switch or a name. It may be None only where that is its default."""
    for field in fields(recipe):
        name, value = field.name, getattr(recipe, field.name)
        if bounds := whole.get(name) or real.get(name):
            kind, types = ("a whole number", [int]) if name in whole else ("a number", [int, float])
            wanted = f"{kind} from {bounds[0]} to {bounds[1]}"
            fits = type(value) in types and bounds[0] <= value <= bounds[1]
        elif field.type is bool:
            wanted, fits = "true or false", isinstance(value, bool)
        else:
            wanted, fits = "a name in quotes", isinstance(value, str) and value != ""
        if not fits and (value, field.default) != (None, None):
            raise UsageError(f"{name} must be {wanted}, not {value!r}")


def read_settings(path: Path, default: AnyRecipe, bases: Mapping[str, AnyRecipe]) -> AnyRecipe:
    """A TOML file's changes to `default`, or to the one of `bases` that it names."""
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        base = settings.pop("base", None) if bases else None
        if base not in (None, *bases):
            raise UsageError(f"base must be one of {', '.join(bases)}, not {base!r}")
        if unknown := settings.keys() - {field.name for field in fields(default)}:
            raise UsageError(f"no such setting: {', '.join(sorted(unknown))}")
        return replace(bases[base] if base else default, **settings)
    except OSError as error:
        raise unreadable(path, error) from error
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from error


def with_options(recipe: AnyRecipe, **options: Any) -> AnyRecipe:
    """An option that is None was not given."""
    return replace(recipe, **{name: value for name, value in options.items() if value is not None})
