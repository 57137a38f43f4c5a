"""`passerby enrol`, with a folder as a file manager leaves it."""

import unicodedata

from tests.rig.processes import KEY, Server, passerby
from tests.rig.scenes import crop_of

NAME = "Porté"


def test_a_folder_is_enrolled_once_and_a_poor_file_costs_only_itself(tmp_path, networks, clips):
    (person := tmp_path / "people" / unicodedata.normalize("NFD", NAME)).mkdir(parents=True)
    for nth in range(2):
        crop_of(clips, "east", "red-jacket", nth).save(person / f"{nth}.JPG")
    for clutter in (".DS_Store", "Thumbs.db", "notes.txt"):
        (person / clutter).write_text("no picture")
    with Server(tmp_path) as server:
        for _ in range(2):
            done = passerby("enrol", person.parent, port=server.port, api_key=KEY)
            assert "notes.txt" in done.stderr and "1 refused" in done.stderr and done.returncode
            [enrolled] = server.items("/v1/people")
            assert enrolled["name"] == NAME
            assert len(server.items(f"/v1/people/{enrolled['id']}/examples")) == 2
        refused = passerby("enrol", person.parent, port=server.port, api_key="not-the-key-of-this-server")
        assert "PASSERBY_API_KEY must be" in refused.stderr
