package citytrace;

import java.io.IOException;
import java.util.Iterator;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;

/** Turns a partition into the records that Node makes of it. Node leads: it asks for input as it needs it. */
public class Stage implements Function2 {
  static final int NEXT = 3, EMIT = 4, REPORT = 5;
  static final int MORE = 0, END = -1;
  static final int BYTES_A_TURN = 1 << 20;

  final String name, program, script;
  final Broadcast hadoop;
  final CollectionAccumulator reports;

  Stage(String name, String program, String script, Broadcast hadoop, CollectionAccumulator reports) {
    this.name = name;
    this.program = program;
    this.script = script;
    this.hadoop = hadoop;
    this.reports = reports;
  }

  public Object call(Object partition, Object input) throws IOException {
    return new StageTask(this, ((Integer) partition).intValue(), (Iterator) input);
  }
}

public class StageTask implements Iterator, TaskCompletionListener {
  private final Stage stage;
  private final Iterator input;
  private final Files files;
  private Node node;
  private byte[] record;

  StageTask(Stage stage, int partition, Iterator input) throws IOException {
    this.stage = stage;
    this.input = input;
    files = new Files(((SerializableConfiguration) stage.hadoop.value()).value());
    node = Node.take(stage.program, stage.script);
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) this);
    try {
      Files.writeBytes(node.out, stage.name.getBytes("UTF-8"));
      node.out.writeInt(partition);
      node.out.flush();
    } catch (IOException error) {
      throw node.explain(error);
    }
  }

  public boolean hasNext() {
    try {
      while (record == null && node != null) answer(node.in.readInt());
    } catch (IOException error) {
      throw node.explain(error);
    }
    return record != null;
  }

  public Object next() {
    hasNext();
    byte[] given = record;
    record = null;
    return given;
  }

  private void answer(int request) throws IOException {
    TaskContext.get().killTaskIfInterrupted();
    if (request == Stage.EMIT) {
      record = Files.readBytes(node.in);
    } else if (request == Stage.NEXT) {
      for (int sent = 0; sent < Stage.BYTES_A_TURN && input.hasNext(); ) {
        byte[] bytes = (byte[]) input.next();
        Files.writeBytes(node.out, bytes);
        sent += bytes.length;
      }
      node.out.writeInt(input.hasNext() ? Stage.MORE : Stage.END);
      node.out.flush();
    } else if (request == Stage.REPORT) {
      stage.reports.add(Files.readBytes(node.in));
      files.close();
      node.rest();
      node = null;
    } else {
      files.answer(request, node.in, node.out);
    }
  }

  /** A process that a task leaves half way is of no use to the next. */
  public void onTaskCompletion(TaskContext context) {
    if (node != null) node.kill();
  }
}
