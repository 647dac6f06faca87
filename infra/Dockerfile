# One image for Airflow, its workers, MLflow, the service and Evidently's UI. Build from the project's root.
FROM python:3.11-slim-bookworm

# The GPU worker's image takes PyPI's torch, which brings its own CUDA libraries.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu

RUN useradd --create-home --uid 1000 finreason \
    && install -d -o finreason /var/lib/finreason /var/lib/airflow /var/lib/airflow/logs
WORKDIR /opt/finreason

COPY requirements.lock .
RUN pip install --no-cache-dir "$(grep '^uv==' requirements.lock)" \
    && pip install --no-cache-dir --no-deps --index-url "$TORCH_INDEX" "$(grep '^torch==' requirements.lock)"
COPY . .
RUN uv pip install --system --no-cache --compile-bytecode --constraint requirements.lock --editable '.[worker]' \
    && python -m compileall -q src
# Compose mounts the project's folder here. A file mounted alone would miss an editor's save by rename.
RUN mkdir /mnt/project && mv params.yaml /mnt/project/ && ln -s /mnt/project/params.yaml params.yaml

# The image has no .git, so it is told the commit that versions will name.
ARG COMMIT=unknown
ENV FINREASON_COMMIT=$COMMIT \
    FINREASON_PROJECT=/opt/finreason \
    FINREASON_HOME=/var/lib/finreason \
    AIRFLOW_HOME=/var/lib/airflow \
    AIRFLOW__CORE__DAGS_FOLDER=/opt/finreason/dags \
    AIRFLOW__CORE__LOAD_EXAMPLES=False \
    AWS_EC2_METADATA_DISABLED=true \
    DO_NOT_TRACK=1 \
    DVC_NO_ANALYTICS=1 \
    EVIDENTLY_DISABLE_TELEMETRY=1 \
    GX_ANALYTICS_ENABLED=false \
    HF_HUB_DISABLE_TELEMETRY=1 \
    MLFLOW_DISABLE_TELEMETRY=true \
    USE_HUB_KERNELS=0
USER finreason
