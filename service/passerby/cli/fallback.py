"""The models for commands that keep nothing, and so are free to use whichever set can be had."""

import sys
from collections.abc import Mapping

from passerby.config import Settings
from passerby.errors import UnavailableError
from passerby.inference.catalogue import Role
from passerby.inference.library import Export, Library


def exports_at_hand(settings: Settings) -> Mapping[Role, Export]:
    library = Library(settings.cache, settings.weights)
    try:
        return library.provide(settings.models or "standard")
    except UnavailableError as error:
        if settings.models:
            raise
        print(f"The standard models cannot be had, so the open ones are used: {error}", file=sys.stderr)
        return library.provide("open")
