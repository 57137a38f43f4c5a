"""passerby enrol"""

import argparse
import hashlib
import sys
import time
import unicodedata
from pathlib import Path

import httpx2

from passerby.cli.shell import settings_from
from passerby.config import redact
from passerby.errors import PasserbyError
from passerby.inference.download import sha256_of

CLUTTER = ("thumbs.db", "desktop.ini", "__macosx")


def _visible(paths: list[Path]) -> list[Path]:
    return sorted(path for path in paths if not path.name.startswith(".") and path.name.lower() not in CLUTTER)


def _call(server: httpx2.Client, method: str, path: str, **request: object) -> httpx2.Response:
    try:
        while (reply := server.request(method, path, **request)).status_code == 429:  # type: ignore[arg-type]
            time.sleep(1)
    except httpx2.HTTPError:
        raise PasserbyError(f"no server answers at {redact(str(server.base_url))}") from None
    if reply.status_code in (401, 403) or "json" not in reply.headers.get("content-type", ""):
        raise PasserbyError(
            f"the server answered {reply.status_code}: PASSERBY_API_KEY must be an operator's or admin's key"
        )
    return reply


def _enrol_person(server: httpx2.Client, folder: Path, basis: str | None) -> int:
    """Each file goes by itself, so that one poor picture does not cost the others. Return how many were refused."""
    name, refused = unicodedata.normalize("NFC", folder.name).strip(), 0
    namesakes = _call(server, "GET", "/v1/people", params={"name": name, "limit": 500}).json().get("items", [])
    known = [person["id"] for person in namesakes if person["name"] == name]
    files = _visible([path for path in folder.rglob("*") if path.is_file()])
    if len(known) > 1 or not files:
        print(
            f"{name}: {'several enrolled people have this name' if files else 'the folder is empty'}", file=sys.stderr
        )
        return 1
    for path in files:
        fields = {"person_id": str(known[0])} if known else {"name": name, "legal_basis": basis or ""}
        once = hashlib.sha256(f"{name} {sha256_of(path)}".encode()).hexdigest()
        with path.open("rb") as file:
            reply = _call(
                server,
                "POST",
                "/v1/enroll",
                data=fields,
                files={"file": (path.name, file)},
                headers={"idempotency-key": once},
            )
        answer = reply.json()
        if reply.is_success:
            known = [answer["person_id"]]
            alike = "".join(
                f"; looks like {other['name']} (person {other['person_id']})" for other in answer["resembles"]
            )
            print(f"{name}: {path.name}: person {known[0]}{alike}")
        elif "Idempotency-Key" in answer["detail"]:
            print(f"{name}: {path.name}: already enrolled")
        else:
            refused += 1
            print(f"{name}: {answer['detail']}", file=sys.stderr)
    return refused


def enrol(args: argparse.Namespace) -> None:
    settings = settings_from(args)
    if not settings.api_key:
        raise PasserbyError("set PASSERBY_API_KEY to an operator's or admin's key")
    if not (folders := _visible([path for path in args.folder.iterdir() if path.is_dir()])):
        raise PasserbyError(f"{args.folder} must hold a folder for each person")
    headers = {b"authorization": f"Bearer {settings.api_key.get_secret_value()}".encode()}
    with httpx2.Client(
        base_url=args.url or f"http://{settings.host}:{settings.port}",
        headers=headers,
        timeout=600,
        trust_env=bool(args.url),
    ) as server:
        if refused := sum(_enrol_person(server, folder, args.basis) for folder in folders):
            raise PasserbyError(f"{refused} refused; the rest are enrolled")
