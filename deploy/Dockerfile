# From the repository's root:
#   docker build -f deploy/Dockerfile -t caseledger [--build-arg EXTRAS=ocr,speech] .
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
ARG EXTRAS=""
WORKDIR /source
COPY . .
RUN python -m venv /opt/caseledger \
    && /opt/caseledger/bin/pip install --no-cache-dir --constraint constraints.txt ".${EXTRAS:+[$EXTRAS]}"

FROM ${BASE}
ARG EXTRAS=""
# ffmpeg decodes M4A calls. Debian's build has GPL code, so only an image that reads calls gets it.
RUN case "$EXTRAS" in *speech*) \
        apt-get update \
        && apt-get install --yes --no-install-recommends ffmpeg \
        && rm -rf /var/lib/apt/lists/* ;; \
    esac
RUN groupadd --gid 10001 caseledger \
    && useradd --uid 10001 --gid 10001 --home-dir /var/lib/caseledger --shell /usr/sbin/nologin caseledger \
    && install -d -o 10001 -g 10001 -m 0700 /var/lib/caseledger
COPY --from=build /opt/caseledger /opt/caseledger
ENV PATH=/opt/caseledger/bin:$PATH \
    CASELEDGER_HOME=/var/lib/caseledger \
    HF_HOME=/var/lib/caseledger/models
USER 10001:10001
WORKDIR /var/lib/caseledger
VOLUME /var/lib/caseledger
EXPOSE 8000
ENTRYPOINT ["caseledger"]
CMD ["serve", "--host", "0.0.0.0"]
