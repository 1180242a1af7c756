package citytrace;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Iterator;
import org.apache.spark.api.java.function.PairFlatMapFunction;
import scala.Tuple2;

/** Picks the records of one dataset from a stage's, and gives each a key. `protocol.ts` has their layout. */
public class Records implements PairFlatMapFunction {
  private static final int INPUT = 0, PARTITION = 4, OUTPUT = 16, KEY_LENGTH = 24, KEY = 28;

  private final int output, input;
  /** For each partition, the task that gets it, or -1. */
  private final byte[] targets;
  private final boolean sorts;

  Records(int output, int input, byte[] targets, boolean sorts) {
    this.output = output;
    this.input = input;
    this.targets = targets;
    this.sorts = sorts;
  }

  public Iterator call(Object record) {
    ByteBuffer fields = ByteBuffer.wrap((byte[]) record);
    int at = 4 * fields.getInt(PARTITION);
    boolean isWanted = fields.getInt(OUTPUT) == output && at < targets.length;
    int target = isWanted ? ByteBuffer.wrap(targets).getInt(at) : -1;
    if (target < 0) return Collections.emptyIterator();
    fields.putInt(INPUT, input);
    Object key = sorts ? (Object) sortKey(fields) : (Object) Integer.valueOf(target);
    return Collections.singleton(new Tuple2(key, record)).iterator();
  }

  /** Text that sorts by the block's key, and then by input, partition, task and number. */
  private static String sortKey(ByteBuffer fields) {
    StringBuilder key = new StringBuilder();
    for (int at = KEY; at < KEY + fields.getInt(KEY_LENGTH); at++) key.append((char) ((fields.get(at) & 255) + 1));
    key.append((char) 0);
    for (int at = INPUT; at < OUTPUT; at++) key.append((char) (fields.get(at) & 255));
    return key.toString();
  }
}
