#!/bin/sh
# peer.sh FOLDER WEIGHTS: install and export the tuned peer, apart from Passerby since it is AGPL.
# WEIGHTS holds yolov8n.pt and osnet_x0_25_msmt17.pth. Run it with Passerby's environment first on PATH.
set -eu
weights=$(cd "$2" && pwd)
mkdir -p "$1"
cd "$1"
[ -d venv ] || python -m venv venv
# It borrows PyTorch, Ultralytics and OpenCV. At its first run, BoxMOT installs the ONNX Runtime that it wants.
python -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")' \
    > "$(venv/bin/python -c 'import site; print(site.getsitepackages()[0])')/passerby.pth"
venv/bin/pip install -q --no-deps --ignore-requires-python boxmot==25.0.0  # it does not list Python 3.14 yet
venv/bin/pip install -q --no-deps timm openvino
venv/bin/pip install -q click 'filterpy<2' gdown huggingface-hub lapx 'pyarrow<24' pandas rich
YOLO_OFFLINE=true YOLO_AUTOINSTALL=false YOLO_CONFIG_DIR=$PWD venv/bin/python - "$weights" <<'PYTHON'
import shutil, sys
from pathlib import Path

import onnx, openvino, torch, yaml
from passerby_models.appearance import osnet
from ultralytics import YOLO

weights = Path(sys.argv[1])
for name, size in (("wide", (288, 384)), ("tall", (576, 352))):
    # By way of ONNX: Ultralytics' own route needs torch.jit.trace, which PyTorch no longer has.
    graph = YOLO(shutil.copy(weights / "yolov8n.pt", f"{name}.pt")).export(format="onnx", imgsz=size)
    openvino.save_model(openvino.convert_model(graph), f"{name}_openvino_model/{name}.xml", compress_to_fp16=False)
    metadata = {entry.key: entry.value for entry in onnx.load(graph).metadata_props}
    Path(f"{name}_openvino_model/metadata.yaml").write_text(yaml.safe_dump(metadata))
torch.onnx.export(
    osnet.load(weights / "osnet_x0_25_msmt17.pth").eval(), torch.zeros(1, 3, 256, 128), "osnet_x0_25_msmt17.onnx",
    input_names=["images"], output_names=["output"], dynamic_axes={"images": {0: "n"}, "output": {0: "n"}}, dynamo=False,
)
PYTHON
