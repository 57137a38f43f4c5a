"""Real photos and clips, as people send them."""

import socket
import threading
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.rig.scenes import crop_of, ffmpeg, picture, saved, who_is_where


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture(scope="module")
def red(clips):
    return crop_of(clips, "east", "red-jacket")


@pytest.fixture(scope="module")
def walk(tmp_path_factory, clips):
    """The white hat alone, for four seconds."""
    path = tmp_path_factory.mktemp("walk") / "walk.mp4"
    return ffmpeg("-ss", 16.4, "-t", 2.8, "-i", clips["west"], "-vf", "crop=352:160:0:120", "-crf", 10, path)


def query(site, content, **form):
    return site.api.post("/v1/query", files={"file": ("sent", content)}, data=form)


def exif_rotated(image):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif, quality=95)


def test_pictures_as_people_send_them_give_the_clean_result(site, clips, red):
    person = site.post("/v1/enroll", {"file": saved(red)}, name="Red jacket")["person_id"]
    grey = ImageOps.grayscale(red)
    same = {
        "EXIF rotation": exif_rotated(red),
        "CMYK": saved(red.convert("CMYK"), "JPEG", quality=95),
        "alpha": saved(red.convert("RGBA")),
        "palette": saved(red.convert("P", palette=Image.Palette.ADAPTIVE)),
        "WebP": saved(red, "WEBP", quality=95),
        "HEIC": saved(red, "HEIF", quality=95),
        "48 MP": saved(red.resize((4240, 11300)), "JPEG"),
    }
    for kind, content in same.items():
        best = query(site, content).raise_for_status().json()["matches"][0]
        assert (best["person_id"], best["decision"], best["score"] > 0.9) == (person, "match", True), kind
    greys = [saved(grey), saved(Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)), saved(grey.convert("RGB"))]
    scores = [query(site, content, include_unknown=True).json()["matches"][0]["score"] for content in greys]
    assert scores == pytest.approx([scores[0]] * 3, abs=0.005)
    assert query(site, saved(crop_of(clips, "east", "black-coat", 3))).json()["decision"] == "unknown"


def test_with_several_people_it_returns_their_boxes_and_takes_a_choice(site, clips, red):
    label = who_is_where("east", "red-jacket")[0]
    scene = saved(picture(clips["east"], label.frame).resize((2112, 3456)), "JPEG")
    refusal = site.api.post("/v1/enroll", files={"file": scene}, data={"name": "Red jacket"})
    assert (refusal.status_code, refusal.json()["type"]) == (422, "urn:passerby:several-people")
    chosen = min(refusal.json()["choices"], key=lambda choice: abs(choice["box_xyxy"][0] - 6 * label.box[0]))
    assert chosen["box_xyxy"] == pytest.approx([6 * side for side in label.box], abs=40)
    site.post("/v1/enroll", {"file": scene}, name="Red jacket", choice=chosen["choice"])
    assert query(site, saved(red)).json()["decision"] == "match"
    assert "must be from 0 to" in query(site, scene, choice=99).json()["detail"]


def test_a_poor_example_is_refused_with_the_reason(site, red):
    poor = {
        "no person|shoulders": saved(red.crop((0, 75, red.width, red.height)).resize((150, 100))),
        "px tall|no person": saved(red.resize((11, 30))),
        "no person": saved(Image.new("RGB", (1, 1))),
        "dark|no person": saved(red.point(lambda level: level // 25)),
        "cut short": saved(red)[:900],
        "empty": b"",
        "neither a picture nor a clip": b"name,photo\n" * 50,
    }
    for causes, content in poor.items():
        reply = site.api.post(
            "/v1/enroll",
            files=[("file", ("good.png", saved(red))), ("file", ("poor.png", content))],
            data={"name": "X"},
        )
        assert reply.status_code == 422, causes
        assert reply.json()["detail"].startswith("poor.png: ")
        assert any(cause in reply.json()["detail"] for cause in causes.split("|")), reply.text
    assert not site.get("/v1/people")["items"]


def test_input_past_a_limit_is_refused(site, tmp_path):
    assert query(site, saved(Image.new("1", (9000, 9000)))).status_code == 413
    long = ffmpeg("-f", "lavfi", "-i", "color=s=16x16:r=1:d=200", tmp_path / "long.mp4")
    assert "120 s" in query(site, long.read_bytes()).json()["detail"]


def test_a_clip_gives_gait_however_a_phone_saved_it(site, walk, tmp_path):
    person = site.post("/v1/enroll", {"file": walk.read_bytes()}, name="White hat", choice=0)["person_id"]
    example = site.get(f"/v1/people/{person}/examples")["items"][0]
    assert (example["source"], example["gait"]) == ("clip", "yes")
    assert len(site.get(f"/v1/examples/{example['id']}/walk")["joints"][0]) == 17
    uneven = "transpose=1,fps=30,select='not(eq(mod(n,7),3))'"
    hevc = ffmpeg(
        "-i",
        walk,
        "-vf",
        uneven,
        "-fps_mode",
        "vfr",
        "-c:v",
        "libx265",
        "-crf",
        12,
        "-x265-params",
        "log-level=none",
        tmp_path / "a.mp4",
    )
    phone = ffmpeg("-i", hevc, "-c", "copy", "-metadata:s:v", "rotate=90", tmp_path / "phone.mov")
    answer = query(site, phone.read_bytes(), choice=0).json()
    assert (answer["decision"], answer["gait"], answer["matches"][0]["gait"] > 0.3) == ("match", "yes", True)
    assert not list((site.settings.data / "uploads").iterdir())


def test_an_upload_cannot_make_ffmpeg_open_a_file_or_a_connection(site, walk):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        remote = f"http://127.0.0.1:{listener.getsockname()[1]}/a.ts"
        playlists = [
            f"#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{entry}\n#EXT-X-ENDLIST\n" for entry in (walk, remote)
        ]
        for script in (*playlists, f"ffconcat version 1.0\nfile '{walk}'\n"):
            assert "neither a picture nor a clip" in query(site, script.encode()).json()["detail"]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_recording_is_imported_once_with_its_camera_and_time_and_no_alert(site, walk, clips):
    start = datetime.now(UTC).replace(microsecond=0) - timedelta(days=9)
    site.post("/v1/enroll", {"file": walk.read_bytes()}, name="White hat", choice=0, taken_at=start.isoformat())
    jobs = [
        site.post("/v1/recordings", {"file": walk.read_bytes()}, camera="yard", start=start.isoformat())
        for _ in range(2)
    ]
    assert (jobs[0], jobs[0]["state"]) == (jobs[1], "waiting")
    site.restart()
    site.service.imports.work(threading.Event())
    (job,) = site.get("/v1/recordings")["items"]
    found = site.get("/v1/tracklets", camera="yard")["items"]
    assert (job["state"], job["progress"], job["tracklets"]) == ("done", 1, len(found))
    assert "White hat" in [tracklet["name"] for tracklet in found]
    assert all(timedelta(0) <= datetime.fromisoformat(t["start"]) - start < timedelta(seconds=3) for t in found)
    assert not site.events()
    assert not list((site.settings.data / "imports").iterdir())
    refused = site.api.post(
        "/v1/recordings", files={"file": b"junk"}, data={"camera": "yard", "start": start.isoformat()}
    )
    assert refused.status_code == 422
