import pytest
from hypothesis import given
from hypothesis import strategies as st

from passerby.config import Camera, load_settings, redact
from passerby.errors import PasserbyError

YAML = """port: 9000
cameras:
  - id: no
    name: Entrée
    source: rtsp://192.0.2.1/a
    username: u
    password: 0123
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_saved_on_windows_loads(tmp_path, encoding):
    (path := tmp_path / "site.yaml").write_bytes(YAML.replace("\n", "\r\n").encode(encoding))
    camera = load_settings({}, {}, path).cameras[0]
    assert (camera.id, camera.name, camera.address) == ("no", "Entrée", "rtsp://u:0123@192.0.2.1/a")


def test_flags_beat_variables_which_beat_the_file(tmp_path):
    (path := tmp_path / "site.yaml").write_text(YAML)
    variables = {"PASSERBY_CONFIG": str(path)}
    assert load_settings({}, variables).port == 9000
    assert load_settings({"port": None}, variables | {"PASSERBY_PORT": "9001"}).port == 9001
    assert load_settings({"port": "9002"}, variables | {"PASSERBY_PORT": "9001"}).port == 9002


def test_the_defaults_are_private():
    settings = load_settings({}, {})
    assert (settings.host, settings.retention_hours, settings.api_key) == ("127.0.0.1", 72, None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"prot: 1", "did you mean port"),
        (b"port: many", "port: Input should be a valid integer"),
        (b"port: 1\nport: 2", "line 2: not valid YAML: port is given twice"),
        (b"cameras:\n\t- id: a", "line 2"),
        (b"- port", "`name: value` lines"),
        ("legal_basis: Entrée".encode("cp1252"), "not UTF-8"),
        (b"cameras: [{id: a, source: s, password: hunter2}]", "needs a username"),
        (b"cameras: [{id: a, source: s}, {id: a, source: t}]", "two cameras have the id a"),
        (b"a: " + b"[" * 600, "nested too deeply"),
    ],
)
def test_a_bad_file_names_its_cause_and_no_secret(tmp_path, text, cause):
    (path := tmp_path / "site.yaml").write_bytes(text)
    with pytest.raises(PasserbyError, match=cause) as raised:
        load_settings({}, {}, path)
    assert "hunter2" not in str(raised.value)


@given(st.text(st.characters(codec="ascii", min_codepoint=33, max_codepoint=126), max_size=8))
def test_no_password_shows_however_it_is_given(odd):
    password = f"hunter{odd}secret"
    typed = Camera(id="a", source=f"rtsp://admin:{password}@192.0.2.1/live")
    apart = Camera(id="a", source="rtsp://192.0.2.1/live", username="admin", password=password)
    for camera in (typed, apart):
        assert camera.shown_source == redact(camera.address) == "rtsp://192.0.2.1/live"
        assert "secret" not in repr(camera)
        assert camera.address.count("@") == 1
