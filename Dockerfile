ARG BASE_IMAGE=python:3.11-slim-bookworm
FROM ${BASE_IMAGE} AS build
WORKDIR /src
COPY requirements.txt ./
RUN python -m venv /opt/passo \
    && /opt/passo/bin/pip install --no-cache-dir --require-hashes --requirement requirements.txt
COPY pyproject.toml README.md package.json package-lock.json ./
COPY scripts/build_assets.py scripts/build_hook.py scripts/
COPY app app
COPY static static
COPY templates templates
RUN /opt/passo/bin/pip install --no-cache-dir --no-deps . \
    && /opt/passo/bin/pip uninstall --yes pip setuptools

FROM ${BASE_IMAGE}
COPY --from=build /opt/passo /opt/passo
ENV PATH=/opt/passo/bin:$PATH PASSO_HOST=0.0.0.0 PASSO_PORT=8000 PYTHONDONTWRITEBYTECODE=1
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=10s \
    CMD ["python", "-c", "import os, urllib.request as r; r.urlopen('http://127.0.0.1:%s/healthz' % os.environ['PASSO_PORT'])"]
STOPSIGNAL SIGTERM
CMD ["passo", "serve"]
