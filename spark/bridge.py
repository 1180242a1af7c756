"""The Spark driver of a citytrace run. It holds no rule: it runs the SQL and moves the files that it is told to.

Requests come over a loopback socket, one JSON object a line. Each reply is any number of lines that begin
with R (a row) or P (progress), then one that begins with D (done) or E (an error).
"""
import base64
import json
import os
import queue
import re
import socket
import threading
import time
import zipfile

from pyspark.sql import SparkSession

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


send("", os.environ["CITYTRACE_BRIDGE_SECRET"])
threading.Thread(target=listen, daemon=True).start()


class Driver:
    def start(self, package, libraries, archive):
        self.spark = SparkSession.builder.getOrCreate()
        if int(self.spark.version.split(".")[0]) < 4:
            raise RuntimeError(f"citytrace needs Spark 4, and this is {self.spark.version}. Set SPARK_HOME to Spark 4.")
        self.context = self.spark.sparkContext
        self.java = self.context._jvm
        self.hadoop = self.context._jsc.hadoopConfiguration()
        with zipfile.ZipFile(archive, "w", strict_timestamps=False) as code:
            code.write(os.path.join(package, "package.json"), "package.json")
            roots = {"dist": os.path.join(package, "dist"), **{f"node_modules/{name}": root for name, root in libraries.items()}}
            for place, root in roots.items():
                for folder, _, names in os.walk(root):
                    for path in (os.path.join(folder, name) for name in names if name.endswith((".js", ".mjs", ".cjs", ".wasm", ".json", "TSCharacters.txt"))):
                        code.write(path, os.path.join(place, os.path.relpath(path, root)))
        self.context.addArchive(self.java.java.io.File(archive).toURI().toString())
        threading.Thread(target=self._report_progress, daemon=True).start()
        home = self.java.org.apache.hadoop.fs.FileSystem.get(self.hadoop).getHomeDirectory().toString()
        return {"home": home, "isLocal": self.context.master.startswith("local")}

    def _report_progress(self):
        tracker = self.context.statusTracker()
        while True:
            time.sleep(0.5)
            jobs = filter(None, map(tracker.getJobInfo, tracker.getActiveJobsIds()))
            # The last stage of a job is the one that runs the kernel.
            for stage in filter(None, (tracker.getStageInfo(max(job.stageIds)) for job in jobs)):
                send("P", stage.numCompletedTasks / max(1, stage.numTasks))

    def cores(self):
        return self.context.defaultParallelism

    def sql(self, statement):
        self.spark.sql(statement)

    def rows(self, query, streams):
        frame = self.spark.sql(query)
        for (line,) in frame.toLocalIterator(prefetchPartitions=True) if streams else frame.collect():
            send("R", line)

    def uncache(self, table):
        # Unlike UNCACHE TABLE, this leaves the tables that were made from it in the cache.
        self.spark.table(table).unpersist()

    def ship(self, path):
        self.context.addFile(self.java.java.io.File(path).toURI().toString())

    def text(self, view, paths, newline, number, line=None):
        """Makes a view of the files' lines. Returns what the expression `number` gives for each `path`.

        With the expression `line`, the files are Parquet, and it makes a line of each row.
        """
        literal = [re.sub(r"([\\\[\]{}*?])", r"\\\1", path) for path in paths]
        if line:
            rows = self.spark.read.parquet(*literal).select("*", "_metadata.row_index")
            lines = rows.toDF(*(f"c{at}" for at in range(len(rows.columns) - 1)), "row").selectExpr(f"{line} AS value")
        else:
            lines = self.spark.read.option("lineSep", newline).text(literal)
        lines.createOrReplaceTempView(view)
        spelt = [self._path(self.qualify(path)).toUri().toString() for path in paths]
        return list(self.spark.sql(f"SELECT transform(:paths, path -> {number})", {"paths": spelt}).first()[0])

    def _path(self, name):
        return self.java.org.apache.hadoop.fs.Path(name)

    def _open(self, name):
        path = self._path(name)
        return path.getFileSystem(self.hadoop), path

    def qualify(self, name):
        files, path = self._open(name)
        return files.makeQualified(path).toString()

    def list(self, pattern):
        files, path = self._open(pattern)
        is_glob = not files.exists(path)
        pending = [*(files.globStatus(path) or [])] if is_glob else [files.getFileStatus(path)]
        found = []
        while pending:
            status = pending.pop()
            if status.isDirectory():
                pending += files.listStatus(status.getPath())
            else:
                found.append({"uri": status.getPath().toString(), "size": status.getLen()})
        return {"found": found, "isGlob": is_glob}

    def is_folder(self, uri):
        files, path = self._open(uri)
        return files.isDirectory(path)

    def read(self, uri, offset, length):
        files, path = self._open(uri)
        stream = files.open(path)
        try:
            stream.seek(offset)
            return base64.b64encode(stream.readNBytes(length)).decode()
        finally:
            stream.close()

    def upload(self, source, uri):
        files, path = self._open(uri)
        files.copyFromLocalFile(False, True, self.java.org.apache.hadoop.fs.Path(self.java.java.io.File(source).toURI()), path)

    def rename(self, uri, to):
        files, path = self._open(uri)
        target = self._path(to)
        # Hadoop does not rename over a file, so the old one steps aside until the new one is in place.
        old = self._path(f"{uri}.old")
        replaces = files.exists(target) and files.rename(target, old)
        try:
            if not files.rename(path, target):
                raise RuntimeError(f"{to}: cannot be written. Check its permissions.")
        except Exception:
            if replaces:
                files.rename(old, target)
            raise
        files.delete(old, False)

    def remove_at_exit(self, uri, private):
        files, path = self._open(uri)
        if private:
            files.mkdirs(path, self.java.org.apache.hadoop.fs.permission.FsPermission("700"))
        else:
            files.create(path).close()
        files.deleteOnExit(path)


driver = Driver()
while True:
    request = requests.get()
    try:
        send("D", json.dumps(getattr(driver, request.pop("do"))(**request)))
    except Exception as error:
        send("E", json.dumps(f"{error}\n{getattr(error, '_stackTrace', None) or ''}"))
