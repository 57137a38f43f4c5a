"""Time `passerby run` and the tuned peer in turn on the same footage, score both, and print the ratios.

    python benchmarks/speed.py SHARED PEER_FOLDER

SHARED holds data/{terrace,pets} and tools/{peer_pipeline,score_identities}.py. benchmarks/peer.sh makes PEER_FOLDER.
"""

import argparse
import csv
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from passerby.video.recording import Recording

PASSERBY = Path(sys.executable).with_name("passerby")
PEER_OPTIONS = {
    "terrace": ["--stride", "5", "--detector", "wide_openvino_model"],
    "pets": ["--stride", "2", "--size", "576", "352", "--detector", "tall_openvino_model"],
    "1080p": ["--stride", "5", "--detector", "wide_openvino_model"],
}
H264 = ["-c:v", "libx264", "-preset", "veryfast", "-b:v", "4M", "-g", "50", "-bf", "0"]
FULL_HD = "scale=1440:1080,pad=1920:1080:240:0"


def output(*command: object, cwd: Path | None = None) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, cwd=cwd).stdout


def rate(*command: object, cwd: Path | None = None) -> float:
    return float(output(*command, cwd=cwd).splitlines()[-1].split()[0])


def accuracy(shared: Path, labels: Path, results: Path) -> str:
    found = output(sys.executable, shared / "tools/score_identities.py", labels, results)
    return ", ".join(re.findall(r"(?:IDF1|purity) [\d.]+", found))


def compare(name: str, videos: list[Path], args: argparse.Namespace, scratch: Path) -> None:
    peer = [args.peer / "venv/bin/python", args.shared / "tools/peer_pipeline.py", *PEER_OPTIONS[name]]
    peer += ["--reid", "osnet_x0_25_msmt17.onnx", "--out", scratch / "peer", *videos]
    ours = [PASSERBY, "run", *videos, "--out", scratch / "ours"]
    rounds = [(rate(*ours), rate(*peer, cwd=args.peer)) for _ in range(args.rounds)]
    mine, theirs = map(statistics.median, zip(*rounds, strict=True))
    with (scratch / "ours/tracklets.csv").open() as file:
        tracklets = list(csv.DictReader(file))
    walks = [row["person_id"] for row in tracklets if row["gait"] == "yes"]
    print(f"{name}: {mine:.1f} camera-seconds a second against {theirs:.1f}: {mine / theirs:.2f}x  {rounds}")
    print(f"  gait from {len(walks)} of {len(tracklets)} tracklets, of {len(set(walks))} people")
    if (labels := videos[0].parent / "labels").is_dir():
        for side in ("ours", "ours/live", "peer"):
            print(f"  {side}: {accuracy(args.shared, labels, scratch / side)}", flush=True)


def empty_scene(source: Path, scratch: Path) -> None:
    """The first frame, before anyone comes, held for a minute under a sensor's noise."""
    held = f"trim=end_frame=1,{FULL_HD},loop=1500:1,setpts=N/25/TB,noise=alls=6:allf=t"
    output("ffmpeg", "-i", source, "-vf", held, "-r", 25, *H264, video := scratch / "empty.mp4")
    recording, started_s = Recording(video), time.perf_counter()
    sum(1 for _ in recording.frames())
    decoding = recording.seconds_read / (time.perf_counter() - started_s)
    ours = rate("taskset", "-c", "0", PASSERBY, "run", video, "--out", scratch / "ours")
    print(f"empty 1080p scene, one core: {decoding / ours:.2f}x the cost of decoding ({decoding:.1f} s a second)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=lambda path: Path(path).resolve())
    parser.add_argument("peer", type=lambda path: Path(path).resolve())
    parser.add_argument("--rounds", type=int, default=3, help="the median is given")
    parser.add_argument("--only", nargs="+", choices=[*PEER_OPTIONS, "empty"], default=[*PEER_OPTIONS, "empty"])
    args = parser.parse_args()
    for name in args.only:
        videos = sorted((args.shared / "data" / ("pets" if name == "pets" else "terrace")).glob("*.mp4"))
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            if name == "empty":
                empty_scene(videos[0], scratch)
                continue
            if name == "1080p":
                for video in videos:
                    output("ffmpeg", "-ss", 60, "-t", 30, "-i", video, "-vf", FULL_HD, *H264, scratch / video.name)
                videos = [scratch / video.name for video in videos]
            compare(name, videos, args, scratch)


if __name__ == "__main__":
    main()
