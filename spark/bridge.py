"""The Spark driver of a citytrace run. It holds no rule: it runs the stages and moves the files that it is told to.

Requests come over a loopback socket, one JSON object a line. Each reply is any number of lines that begin
with P (progress), then one that begins with D (done) or E (an error).
"""
import json
import os
import queue
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession

from files import Files
from shipping import compile_java, zip_package
from stages import Stages
from tables import Tables

connection = socket.create_connection(("127.0.0.1", int(os.environ["CITYTRACE_BRIDGE_PORT"])))
requests = queue.Queue()
sending = threading.Lock()


def send(kind, text):
    with sending:
        connection.sendall(f"{kind}{text}\n".encode())


def listen():
    try:
        for line in connection.makefile(encoding="utf-8"):
            requests.put(json.loads(line))
    finally:
        # citytrace has gone, however it ended. Leaving stops the application.
        os._exit(0)


def in_background(work, *values):
    threading.Thread(target=work, args=values, daemon=True).start()


def report_progress(tracker):
    while True:
        time.sleep(0.5)
        jobs = filter(None, map(tracker.getJobInfo, tracker.getActiveJobsIds()))
        # The last stage of a job is the one that runs the kernel.
        for stage in filter(None, (tracker.getStageInfo(max(job.stageIds)) for job in jobs)):
            send("P", stage.numCompletedTasks / max(1, stage.numTasks))


def start_session(node_megabytes):
    SparkContext._ensure_initialized()
    settings = SparkConf()
    if node_megabytes:
        # YARN and Kubernetes add this to each container. No Python runs there, so the room is Node's.
        cores = int(settings.get("spark.executor.cores", "1"))
        settings.setIfMissing("spark.executor.pyspark.memory", f"{cores * node_megabytes}m")
    return SparkSession.builder.config(conf=settings).getOrCreate()


class Application:
    def start(self, package, libraries, archive, jar, program, script, pipes, node_megabytes):
        zipping = ThreadPoolExecutor().submit(zip_package, package, libraries, archive)
        spark = start_session(node_megabytes)
        if [int(part) for part in spark.version.split(".")[:2]] < [3, 3]:
            raise RuntimeError(f"citytrace needs Spark 3.3 or later, and this is {spark.version}.")
        context = spark.sparkContext
        files = Files(context)
        driver = compile_java(context._jvm, jar)
        context._jsc.addJar(files.uri_of(jar))
        zipping.result()
        context.addArchive(files.uri_of(archive))
        driver.start(context._jsc, program, script)
        for pipe in pipes:
            os.mkfifo(pipe, 0o600)
        in_background(driver.serveFiles, *pipes)
        in_background(report_progress, context.statusTracker())
        stages = Stages(context, driver)
        parts.extend([files, stages, Tables(spark, driver, stages, files)])
        return {"home": files.home(), "isLocal": context.master.startswith("local")}


send("", os.environ["CITYTRACE_BRIDGE_SECRET"])
in_background(listen)
parts = [Application()]
while True:
    request = requests.get()
    action = request.pop("do")
    try:
        owner = next(part for part in parts if hasattr(part, action))
        send("D", json.dumps(getattr(owner, action)(**request)))
    except Exception as error:
        send("E", json.dumps(f"{error}\n{getattr(error, '_stackTrace', None) or ''}"))
