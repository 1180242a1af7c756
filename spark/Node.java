package citytrace;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkFiles;

/** A Node process of an executor. It serves one task after another, and ends when its input closes. */
public class Node {
  private static final ArrayDeque IDLE = new ArrayDeque();
  private static final int LAST_WORDS = 4000;

  final DataInputStream in;
  final DataOutputStream out;
  private final Process process;
  private final File log;

  private Node(String program, String script) throws IOException {
    File folder = new File(SparkFiles.getRootDirectory()).getAbsoluteFile();
    log = File.createTempFile("node", ".log", folder);
    // The shell reports a program that is missing, or built for another system, as any other failure.
    String[] command = {"sh", "-c", "exec \"${1:-${CITYTRACE_NODE:-node}}\" \"$2\"", "sh", program, script};
    process = new ProcessBuilder(command).directory(folder).redirectError(log).start();
    in = new DataInputStream(new BufferedInputStream(process.getInputStream(), 1 << 16));
    out = new DataOutputStream(new BufferedOutputStream(process.getOutputStream(), 1 << 16));
  }

  /** An empty `program` is the executor's own Node. */
  static Node take(String program, String script) throws IOException {
    synchronized (IDLE) {
      while (!IDLE.isEmpty()) {
        Node node = (Node) IDLE.pop();
        if (node.process.isAlive()) return node;
      }
    }
    return new Node(program, script);
  }

  void rest() {
    synchronized (IDLE) {
      IDLE.push(this);
    }
  }

  void kill() {
    process.destroyForcibly();
  }

  /** If the process has ended, its last words say more than a broken pipe does. */
  RuntimeException explain(IOException error) {
    try {
      if (!process.waitFor(1, TimeUnit.SECONDS)) return new RuntimeException(error);
      String said = new String(java.nio.file.Files.readAllBytes(log.toPath()), "UTF-8");
      String end = said.substring(Math.max(0, said.length() - LAST_WORDS));
      return new RuntimeException("Node ended with status " + process.exitValue() + ": " + end);
    } catch (Exception other) {
      return new RuntimeException(error);
    }
  }
}
