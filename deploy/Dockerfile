# One image for every service. From the top of the clone:
#
#   docker build --file deploy/Dockerfile --tag unstencil:0.1.0 .

FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY shared shared
COPY services services
RUN python -m venv /opt/unstencil \
    && /opt/unstencil/bin/pip install --no-cache-dir --constraint constraints.txt ".[postgresql]"

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --create-home unstencil
COPY --from=build /opt/unstencil /opt/unstencil
ENV PATH="/opt/unstencil/bin:$PATH" PYTHONUNBUFFERED=1
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /home/unstencil
# The gateway, and a worker's health and metrics.
EXPOSE 8000 9100
CMD ["unstencil", "--help"]
