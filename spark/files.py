"""The files of the cluster."""


class Files:
    def __init__(self, context):
        self.context = context
        self.java = context._jvm
        self.fs = self.java.org.apache.hadoop.fs
        self.hadoop = context._jsc.hadoopConfiguration()

    def home(self):
        return self.fs.FileSystem.get(self.hadoop).getHomeDirectory().toString()

    def uri_of(self, local_path):
        return self.java.java.io.File(local_path).toURI().toString()

    def ship(self, path):
        self.context.addFile(self.uri_of(path))

    def qualify(self, name):
        files, path = self.open(name)
        return files.makeQualified(path).toString()

    def open(self, name):
        path = self.fs.Path(name)
        return path.getFileSystem(self.hadoop), path

    def list(self, pattern):
        files, path = self.open(pattern)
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

    def names_in(self, uri):
        """None unless it is a folder. The names of folders end in a slash."""
        files, path = self.open(uri)
        if not files.isDirectory(path):
            return None
        return [status.getPath().getName() + "/" * status.isDirectory() for status in files.listStatus(path)]

    def upload(self, source, uri):
        files, path = self.open(uri)
        files.copyFromLocalFile(False, True, self._local(source), path)

    def download(self, uri, target):
        files, path = self.open(uri)
        files.copyToLocalFile(False, path, self._local(target), True)

    def rename(self, uri, to):
        files, path = self.open(uri)
        target = self.fs.Path(to)
        # Hadoop does not rename over a file, so the old one steps aside until the new one is in place.
        old = self.fs.Path(f"{uri}.old")
        replaces = files.exists(target)
        self._protect_like(files, path, target)
        if replaces and not files.rename(target, old):
            raise RuntimeError(f"{to}: cannot be replaced. Check its permissions.")
        try:
            if not files.rename(path, target):
                raise RuntimeError(f"{to}: cannot be written. Check its permissions.")
        except Exception:
            if replaces:
                files.rename(old, target)
            raise
        files.delete(old, True)

    def make_temporary(self, uri, kind, like=None):
        """Makes a file, a folder or a private folder, which goes at the end of the run."""
        files, path = self.open(uri)
        if kind == "file":
            files.create(path).close()
        elif kind == "folder":
            files.mkdirs(path)
        else:
            files.mkdirs(path, self.fs.permission.FsPermission("700"))
        files.deleteOnExit(path)
        if like:
            self._protect_like(files, path, self.fs.Path(like))

    def _protect_like(self, files, path, old):
        """An output that was private stays so."""
        if files.exists(old):
            files.setPermission(path, files.getFileStatus(old).getPermission())

    def _local(self, path):
        return self.fs.Path(self.java.java.io.File(path).toURI())
