FROM python:3.11-bookworm AS build
WORKDIR /src
COPY requirements.lock ./
# Every download is checked against the lock. The steps after it see only these files, and take what they need.
RUN python -m pip download --quiet --require-hashes --only-binary :all: --requirement requirements.lock --dest /wheels
COPY LICENSE README.md MANIFEST.in pyproject.toml setup.py ./
COPY native native
COPY services services
COPY shared shared
RUN python -m venv --without-pip /opt/emlin \
    && python -m pip wheel --quiet --no-index --find-links /wheels --no-deps --wheel-dir /wheels . \
    && python -m pip --python /opt/emlin/bin/python install --quiet --no-index --find-links /wheels emlin

# For Compose, which makes emlin's role and database with it. Files are copied and not mounted, here and below,
# because a clone's own may be closed to a container's user, by its umask or by SELinux.
FROM postgres:17.11 AS owner
COPY deploy/k8s/base/config/owner.sql /etc/emlin/
RUN chmod -R a+rX /etc/emlin

FROM nats:2.15.1-alpine AS nats

FROM python:3.11-slim-bookworm
# What Quadrature's Java and C entries are built and run with. Add other languages, or leave it empty for Python alone.
ARG BOT_PACKAGES="default-jdk-headless liblog4j1.2-java g++ make"
RUN mkdir -p /usr/share/man/man1 && apt-get update -q \
    && apt-get install -qy --no-install-recommends $BOT_PACKAGES && rm -r /var/lib/apt/lists/*
COPY --from=build /opt/emlin /opt/emlin
# For Compose, which runs NATS in one container with the process that reloads it.
COPY --from=nats /usr/local/bin/nats-server /opt/emlin/bin/
COPY deploy/k8s/base/config/server.conf deploy/k8s/base/config/clients.conf deploy/compose/nats.sh /etc/nats/
COPY deploy/k8s/base/config/server.conf deploy/k8s/production/clients.conf /etc/nats-tls/
RUN chmod -R a+rX /etc/nats /etc/nats-tls
RUN install -d -o 10001 -g 10001 /var/lib/nats
ENV PATH=/opt/emlin/bin:$PATH
ENV HOME=/tmp
ENV PYTHONUNBUFFERED=1
ENV EMLIN_LOG_FORMAT=json
ENV EMLIN_WEB_HOST=0.0.0.0
ENV EMLIN_WEB_PORT=8460
ENV EMLIN_PROBE_HOST=0.0.0.0
ENV EMLIN_PROBE_PORT=9460
USER 10001:10001
EXPOSE 8460 9460
ENTRYPOINT ["emlin"]
CMD ["--help"]
