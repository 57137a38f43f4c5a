# Two images, with no weights in either. `export` makes the ONNX files, and `service` runs them.
FROM python:3.14.8-slim-trixie AS base
# LightGBM needs OpenMP. Nothing needs libGL: the one OpenCV is the headless one.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home passerby \
    && install -d -o passerby -g passerby -m 700 /data /cache \
    && install -d -o passerby -g passerby /models
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1 PASSERBY_DATA=/data PASSERBY_CACHE=/cache
COPY deploy/worker_health.py /opt/passerby/

FROM base AS export
RUN --mount=type=bind,target=/source pip install -c /source/deploy/constraints.txt "/source[cpu,models]" \
    && python -c "import cv2, torch"
USER 10001
CMD ["passerby-models", "export", "--out", "/models"]

FROM base AS service
RUN --mount=type=bind,target=/source pip install -c /source/deploy/constraints.txt "/source[cpu]" \
    && python -c "import passerby.cli.serve, passerby.cli.worker, lightgbm"
USER 10001
EXPOSE 8000
CMD ["passerby", "serve", "--host", "0.0.0.0"]
