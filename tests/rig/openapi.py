"""Print the API's specification as openapi.yaml holds it."""

import yaml

from passerby.api.app import create_app, specification


def written():
    return yaml.safe_dump(specification(create_app()), sort_keys=False, allow_unicode=True, width=120)


if __name__ == "__main__":
    print(written(), end="")
