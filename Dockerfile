FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/signalbox && /opt/signalbox/bin/pip install --no-cache-dir /source

FROM python:3.11-slim
COPY --from=build /opt/signalbox /opt/signalbox
RUN useradd --uid 10001 --create-home signalbox && install -d -o signalbox -m 700 /data
USER signalbox
ENV PATH=/opt/signalbox/bin:$PATH SIGNALBOX_DATA=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
ENTRYPOINT ["signalbox-server"]
CMD ["serve", "--host", "0.0.0.0"]
