"""Real-time multi-camera person re-identification by appearance and gait."""

import os

# Official ONNX Runtime builds send telemetry unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
