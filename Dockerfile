# Any image that has `useradd`, and as `python` a version for which the pinned dependencies have wheels.
ARG BASE=python:3.12-slim

FROM $BASE AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY service service
RUN python -m venv /opt/evalsure \
    && /opt/evalsure/bin/pip install --no-cache-dir -c constraints.txt .

FROM $BASE
COPY --from=build /opt/evalsure /opt/evalsure
RUN useradd --uid 10001 --no-create-home evalsure
# Matplotlib's font cache is the only file that the service writes.
ENV PATH=/opt/evalsure/bin:$PATH \
    EVALSURE_HOST=0.0.0.0 \
    MPLCONFIGDIR=/tmp/matplotlib
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import http.client as h, os, sys; c = h.HTTPConnection('127.0.0.1', int(os.getenv('EVALSURE_PORT') or 8000)); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["evalsure"]
CMD ["serve"]
