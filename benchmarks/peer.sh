#!/bin/sh
# peer.sh FOLDER WEIGHTS: install and export the tuned peer, apart from Passerby since it is AGPL.
# WEIGHTS holds yolov8n.pt and osnet_x0_25_msmt17.pth. Run it with Passerby's environment first on PATH.
set -eu
weights=$(cd "$2" && pwd)
mkdir -p "$1"
cd "$1"
[ -d venv ] || python -m venv venv
# It borrows PyTorch, Ultralytics, OpenCV and ONNX Runtime, so that both sides run the same builds.
python -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")' \
    > "$(venv/bin/python -c 'import site; print(site.getsitepackages()[0])')/passerby.pth"
venv/bin/pip install -q --no-deps boxmot==25.0.0 timm openvino
venv/bin/pip install -q click 'filterpy<2' gdown huggingface-hub lapx 'pyarrow<24' pandas rich
YOLO_OFFLINE=true YOLO_AUTOINSTALL=false YOLO_CONFIG_DIR=$PWD venv/bin/python - "$weights" <<'PYTHON'
import shutil, sys
from pathlib import Path

import torch
from passerby_models.appearance import osnet
from ultralytics import YOLO

weights = Path(sys.argv[1])
for name, size in (("wide", (288, 384)), ("tall", (576, 352))):
    YOLO(shutil.copy(weights / "yolov8n.pt", f"{name}.pt")).export(format="openvino", imgsz=size)
torch.onnx.export(
    osnet.load(weights / "osnet_x0_25_msmt17.pth").eval(), torch.zeros(1, 3, 256, 128), "osnet_x0_25_msmt17.onnx",
    input_names=["images"], output_names=["output"], dynamic_axes={"images": {0: "n"}, "output": {0: "n"}}, dynamo=False,
)
PYTHON
