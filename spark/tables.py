"""Tables that Spark reads itself: those of its catalogue, and ORC files. Users' names never become SQL unquoted."""
import json
import os
import re

from pyspark.sql import functions

AS_THEY_ARE = ("string", "float", "double", "date", "binary", "decimal", "timestamp_ntz")
WHOLE_NUMBERS = ("byte", "short", "integer", "long")
NESTED = ("array", "map", "struct")
METASTORES = ("hive.metastore.uris", "javax.jdo.option.ConnectionURL")


def quoted(name):
    return "`" + name.replace("`", "``") + "`"


def items(scala_list):
    iterator = scala_list.iterator()
    while iterator.hasNext():
        yield iterator.next()


class Tables:
    def __init__(self, spark, driver, stages, files):
        self.spark = spark
        self.driver = driver
        self.stages = stages
        self.files = files
        self.frames = {}

    def open_table(self, key, levels):
        """Gives its columns and partitions, or else a `refusal`."""
        name = ".".join(map(quoted, levels))
        if not self._has_catalogue():
            return {"refusal": "noCatalogue"}
        try:
            frame = self.spark.table(name)
        except Exception as error:
            if re.search("NOT_FOUND|not found", str(error)):
                return {"refusal": "noTable"}
            raise
        refusal = self._refusal(frame)
        if refusal:
            return refusal
        try:
            partitions = [row[0] for row in self.spark.sql(f"SHOW PARTITIONS {name}").collect()]
        except Exception as error:
            # A view has none, nor has a table that keeps its own list of files.
            if "AnalysisException" not in type(error).__name__:
                raise
            partitions = []
        return {**self._describe(key, frame), "partitions": partitions}

    def open_orc(self, key, paths, base):
        literal = [re.sub(r"([\\\[\]{}*?])", r"\\\1", path) for path in paths]
        reader = self.spark.read.option("mergeSchema", "true").option("basePath", base)
        return {**self._describe(key, reader.orc(literal)), "partitions": []}

    def count_rows(self, key, only):
        return json.loads(self.driver.rowCounts(self._narrowed(key, only).select()._jdf.queryExecution()))

    def scan(self, name, key, only, cells, batch_bytes):
        """Returns the numbers of its parts, in the order of the files."""
        frame = self._narrowed(key, only).select(*(self.frames[key][1][cell] for cell in cells))
        self.stages.held[name] = self.driver.batches(frame._jdf.queryExecution(), frame._jdf.schema(), batch_bytes)
        places = self.driver.places(self.stages.held[name]).split("\n")[:-1]
        return sorted(range(len(places)), key=places.__getitem__)

    def _refusal(self, frame):
        """Looks through any view, for tables of which Spark would leave rows out without a word."""
        for leaf in items(frame._jdf.queryExecution().analyzed().collectLeaves()):
            kind = leaf.getClass().getSimpleName()
            if kind == "LogicalRelation" and leaf.catalogTable().isDefined():
                table = leaf.catalogTable().get()
            elif kind == "HiveTableRelation":
                table = leaf.tableMeta()
            else:
                continue
            transactional = table.properties().get("transactional")
            if transactional.isDefined() and transactional.get().lower() == "true":
                return {"refusal": "transactional"}
            # Hive's own readers fail on a subfolder, and tables such as Delta's know their files.
            if kind == "LogicalRelation" and table.provider().get().lower() in ("hive", "orc", "parquet"):
                folder = next(filter(None, map(self.driver.subfolderOf, self._folders_of(table))), None)
                if folder:
                    return {"refusal": "subfolder", "folder": folder}
        return None

    def _folders_of(self, table):
        if table.partitionColumnNames().isEmpty():
            return [table.location()]
        catalogue = self.spark._jsparkSession.sessionState().catalog()
        everything = self.files.java.scala.Option.empty()
        return (partition.location() for partition in items(catalogue.listPartitions(table.identifier(), everything)))

    def _narrowed(self, key, only):
        frame = self.frames[key][0]
        if not only:
            return frame
        values = [frame[quoted(column)].cast("string") for column in only["columns"]]
        return frame.where(~functions.concat_ws("/", *values).isin(only["without"]))

    def _describe(self, key, frame):
        has_times = any(field.dataType.typeName() == "timestamp" for field in frame.schema)
        has_instants = has_times and self._holds_instants(frame)
        converted = [self._convert(frame[quoted(field.name)], field.dataType.typeName(), has_instants) for field in frame.schema]
        self.frames[key] = (frame, [column for column, _ in converted])
        return {"columns": [
            {"name": field.name, "type": kind, "scale": getattr(field.dataType, "scale", 0)}
            for field, (_, kind) in zip(frame.schema, converted)
        ]}

    def _convert(self, column, kind, has_instants):
        """The column as one of the types that `Batches.java` takes, and that type."""
        if kind in AS_THEY_ARE or (kind == "timestamp" and has_instants):
            return column, kind
        if kind == "timestamp":
            # ORC and text hold a wall clock, which Spark has put into its own zone.
            return functions.from_utc_timestamp(column, self.spark.conf.get("spark.sql.session.timeZone")), "timestamp_ntz"
        if kind in WHOLE_NUMBERS:
            return column.cast("long"), "long"
        return (functions.to_json(column) if kind in NESTED else column.cast("string")), "string"

    def _holds_instants(self, frame):
        """Parquet does, and so do tables with readers of their own, such as Iceberg."""
        return re.search(r"FileScan parquet |ParquetHiveSerDe|ParquetScan|BatchScan", frame._jdf.queryExecution().sparkPlan().toString()) is not None

    def _has_catalogue(self):
        """With no metastore to ask, Hive would make an empty one in the current folder."""
        loader = self.files.java.java.lang.Thread.currentThread().getContextClassLoader()
        settings = [key for key, _ in self.spark.sparkContext.getConf().getAll()]
        return (
            loader.getResource("hive-site.xml") is not None
            or os.path.isdir("metastore_db")
            or any(self.files.hadoop.get(name) for name in METASTORES)
            or any(key.startswith("spark.sql.catalog.") or ".hive.metastore." in key or key.endswith(METASTORES) for key in settings)
        )
