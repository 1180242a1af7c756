package citytrace;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.TreeMap;
import org.apache.spark.HashPartitioner;
import org.apache.spark.Partition;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.api.java.function.VoidFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.SerializableConfiguration;
import scala.Tuple2;

/** What `bridge.py` calls. Records leave as files, in which each follows its length. */
public class Driver {
  private JavaSparkContext spark;
  private String program, script;
  private Broadcast hadoop;
  private CollectionAccumulator reports;

  public void start(JavaSparkContext spark, String program, String script) {
    this.spark = spark;
    this.program = program;
    this.script = script;
    hadoop = spark.broadcast(new SerializableConfiguration(spark.hadoopConfiguration()));
    reports = spark.sc().collectionAccumulator();
  }

  /** Lets the submitting process read the cluster's files, through two named pipes. */
  public void serveFiles(String requests, String replies) throws IOException {
    DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(requests)));
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(replies)));
    Files files = new Files(spark.hadoopConfiguration());
    while (true) {
      int request = in.readInt();
      try {
        files.answer(request, in, out);
      } catch (Throwable error) {
        out.writeInt(Files.FAILED);
        Files.writeBytes(out, (error + "\nCaused by: " + error.getCause()).getBytes("UTF-8"));
        out.flush();
      }
    }
  }

  public JavaRDD emptyTasks(int count) {
    return spark.parallelize(new ArrayList(), count);
  }

  public JavaRDD joined(List parts) {
    return spark.union((JavaRDD[]) parts.toArray(new JavaRDD[0]));
  }

  /** The stage's records are kept on the executors' disks, and made again if one is lost. */
  public JavaRDD run(String name, JavaRDD input) {
    JavaRDD records = input.mapPartitionsWithIndex(new Stage(name, program, script, hadoop, reports), false);
    records.persist(StorageLevel.DISK_ONLY()).foreachPartition(new Nothing());
    return records;
  }

  public void saveReports(String path) throws IOException {
    List given = reports.value();
    reports.reset();
    save(given, path);
  }

  public JavaRDD pick(JavaRDD records, int output, int input, byte[] targets, boolean sorts) {
    return records.flatMapToPair(new Records(output, input, targets, sorts)).rdd().toJavaRDD();
  }

  /** With no count of tasks, the records stay where they are. */
  public JavaRDD dealt(JavaRDD picked, int tasks) {
    JavaPairRDD pairs = JavaPairRDD.fromJavaRDD(picked);
    return (tasks == 0 ? pairs : pairs.partitionBy(new HashPartitioner(tasks))).values();
  }

  public JavaRDD sorted(JavaRDD picked, int parts) {
    return JavaPairRDD.fromJavaRDD(picked).sortByKey(true, parts).values();
  }

  /** For records that are too few to be worth a shuffle. */
  public void saveSorted(JavaRDD picked, String path) throws IOException {
    TreeMap sorted = new TreeMap();
    for (Object pair : picked.collect()) sorted.put(((Tuple2) pair)._1(), ((Tuple2) pair)._2());
    save(sorted.values(), path);
  }

  public void savePart(JavaRDD records, int part, int from, int most, String path) throws IOException {
    save(records.mapPartitions(new Slice(from, most)).collectPartitions(new int[] {part})[0], path);
  }

  public JavaRDD batches(QueryExecution query, StructType schema, int batchBytes) {
    return query.toRdd().toJavaRDD().mapPartitions(new Batches(schema.fields(), batchBytes));
  }

  public String rowCounts(QueryExecution query) {
    return query.toRdd().toJavaRDD().mapPartitions(new Count()).collect().toString();
  }

  /** A folder within this one that is not hidden, or null. */
  public String subfolderOf(java.net.URI uri) throws IOException {
    org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(uri);
    org.apache.hadoop.fs.FileSystem files = path.getFileSystem(spark.hadoopConfiguration());
    if (!files.exists(path)) return null;
    for (org.apache.hadoop.fs.FileStatus status : files.listStatus(path))
      if (status.isDirectory() && !status.getPath().getName().matches("[._].*")) return status.getPath().toString();
    return null;
  }

  /** A line for each part of a table, which sorts as the part's place in the table's files does. */
  public String places(JavaRDD batches) {
    StringBuilder lines = new StringBuilder();
    for (Partition part : batches.rdd().partitions()) {
      if (part instanceof FilePartition && ((FilePartition) part).files().length > 0) {
        PartitionedFile file = ((FilePartition) part).files()[0];
        lines.append(String.valueOf((Object) file.filePath())).append('\t').append(1000000000000000L + file.start());
      }
      lines.append('\n');
    }
    return lines.toString();
  }

  private static void save(Iterable records, String path) throws IOException {
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(path)));
    try {
      for (Object record : records) Files.writeBytes(out, (byte[]) record);
    } finally {
      out.close();
    }
  }
}

public class Nothing implements VoidFunction {
  public void call(Object records) {}
}

public class Slice implements FlatMapFunction {
  private final int from, most;

  Slice(int from, int most) {
    this.from = from;
    this.most = most;
  }

  public Iterator call(Object input) {
    Iterator records = (Iterator) input;
    List taken = new ArrayList();
    for (int at = 0; taken.size() < most && records.hasNext(); at++) {
      Object record = records.next();
      if (at >= from) taken.add(record);
    }
    return taken.iterator();
  }
}

public class Count implements FlatMapFunction {
  public Iterator call(Object input) {
    long count = 0;
    for (Iterator rows = (Iterator) input; rows.hasNext(); rows.next()) count++;
    return java.util.Collections.singleton(Long.valueOf(count)).iterator();
  }
}
