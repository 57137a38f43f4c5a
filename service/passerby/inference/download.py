"""Bring a published file from the first of its sources that answers, and prove it by its SHA-256."""

import hashlib
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from passerby.errors import UnavailableError

SILENCE_S = 4  # a source that says nothing for this long is unreachable
CLIENT_LIMIT_S = 300  # for a package client that is making progress


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _run_client(command: Sequence[str], folder: Path) -> None:
    try:
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=CLIENT_LIMIT_S)
    except FileNotFoundError:
        raise UnavailableError(f"{command[0]} is not installed") from None
    except subprocess.SubprocessError:
        raise UnavailableError(f"{command[0]} could not fetch it") from None


@dataclass(frozen=True)
class Web:
    url: str

    def __str__(self) -> str:
        return self.url

    def save(self, target: Path) -> None:
        import httpx2  # only a first start needs it

        try:
            with httpx2.stream("GET", self.url, follow_redirects=True, timeout=SILENCE_S) as reply:
                if not reply.is_success:
                    raise UnavailableError(f"HTTP {reply.status_code}")
                size = int(reply.headers.get("content-length", 0))
                with target.open("wb") as file, tqdm.wrapattr(file, "write", size, desc=target.name[:40]) as counted:
                    for chunk in reply.iter_bytes():
                        counted.write(chunk)
        except httpx2.HTTPError:
            raise UnavailableError("unreachable") from None


@dataclass(frozen=True)
class Npm:
    """A file inside an npm package, through the user's own client so that their mirror is honoured."""

    package: str
    member: str
    offset: int = 0

    def __str__(self) -> str:
        return f"npm package {self.package}"

    def save(self, target: Path) -> None:
        patience = ["--fetch-retries=0", f"--fetch-timeout={3 * SILENCE_S * 1000}", "--no-update-notifier"]
        _run_client([shutil.which("npm") or "npm", "pack", "--ignore-scripts", *patience, self.package], target.parent)
        with tarfile.open(next(target.parent.glob("*.tgz"))) as archive:
            member = archive.extractfile(f"package/{self.member}")
            target.write_bytes(member.read()[self.offset :] if member else b"")


@dataclass(frozen=True)
class Debian:
    """A file inside a Debian package. Nothing is installed, and the system's package lists are left alone."""

    package: str
    member: str

    def __str__(self) -> str:
        return f"Debian package {self.package}"

    def save(self, target: Path) -> None:
        folder = target.parent.resolve()
        (folder / "lists/partial").mkdir(parents=True)
        options = [f"Dir::State::Lists={folder}/lists", f"Dir::Cache={folder}", f"Acquire::http::Timeout={SILENCE_S}"]
        apt = ["apt-get", *(f"-o{option}" for option in options), "-oAcquire::Retries=0"]
        _run_client([*apt, "update"], folder)
        _run_client([*apt, "download", self.package], folder)
        _run_client(["dpkg", "-x", str(next(folder.glob("*.deb"))), "files"], folder)
        (folder / "files" / self.member).rename(target)


@dataclass(frozen=True)
class Published:
    filename: str
    sha256: str
    sources: tuple[Web | Npm | Debian, ...]

    def fetch(self, folder: Path) -> Path:
        """Return the file's place in `folder`, downloading it unless it is there and whole."""
        target = folder / self.filename
        if target.is_file() and sha256_of(target) == self.sha256:
            return target
        folder.mkdir(parents=True, exist_ok=True)
        failures = []
        for source in self.sources:
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                draft = Path(scratch) / self.filename
                try:
                    source.save(draft)
                    if sha256_of(draft) != self.sha256:
                        raise UnavailableError("wrong SHA-256")
                    return draft.replace(target)
                except UnavailableError as error:
                    failures.append(f"{source}: {error}")
        raise UnavailableError(f"cannot get {self.filename} ({'; '.join(failures) or 'it has no download'})")
