package citytrace;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The cluster's files, for a Node process. `src/engine/spark/channel.ts` is the other end. */
public class Files {
  static final int READ = 1, PUT = 2, FAILED = -1;

  private final Configuration hadoop;
  private String openUri;
  private FSDataInputStream open;
  private byte[] buffer = new byte[0];

  Files(Configuration hadoop) {
    this.hadoop = hadoop;
  }

  static byte[] readBytes(DataInputStream in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }

  static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  /** Nothing is written to `out` unless the request succeeds. */
  void answer(int request, DataInputStream in, DataOutputStream out) throws IOException {
    String uri = new String(readBytes(in), "UTF-8");
    int length = 0;
    if (request == READ) length = read(uri, (long) in.readDouble(), in.readInt());
    else put(new String(readBytes(in), "UTF-8"), new String(readBytes(in), "UTF-8"), uri);
    out.writeInt(length);
    out.write(buffer, 0, length);
    out.flush();
  }

  private int read(String uri, long offset, int length) throws IOException {
    if (buffer.length < length) buffer = new byte[length];
    try {
      if (!uri.equals(openUri)) {
        close();
        Path path = new Path(uri);
        open = path.getFileSystem(hadoop).open(path);
        openUri = uri;
      }
      int filled = 0;
      while (filled < length) {
        int count = open.read(offset + filled, buffer, filled, length - filled);
        if (count < 0) break;
        filled += count;
      }
      return filled;
    } catch (IOException error) {
      throw new IOException("Failed while reading file " + uri + " ", error);
    }
  }

  /** Another attempt at the same task may have been first. Its file is the same. */
  private void put(String local, String attempt, String uri) throws IOException {
    Path target = new Path(uri);
    FileSystem files = target.getFileSystem(hadoop);
    files.copyFromLocalFile(true, true, new Path(new File(local).toURI()), new Path(attempt));
    if (!files.rename(new Path(attempt), target) && !files.exists(target))
      throw new IOException(uri + " cannot be written");
  }

  void close() throws IOException {
    if (open != null) open.close();
    open = null;
    openUri = null;
  }
}
