package citytrace;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Turns the rows of a table into batches: the count of rows, the length of each column, and then each column as one
 * plain page of Parquet. So the reader of Parquet reads them, and spells every value as it would in a file.
 */
public class Batches implements FlatMapFunction {
  final StructField[] fields;
  final int batchBytes;

  Batches(StructField[] fields, int batchBytes) {
    this.fields = fields;
    this.batchBytes = batchBytes;
  }

  public Iterator call(Object rows) {
    return new BatchIterator(this, (Iterator) rows);
  }
}

public class BatchIterator implements Iterator {
  private final Iterator rows;
  private final Page[] pages;
  private final int batchBytes;

  BatchIterator(Batches batches, Iterator rows) {
    this.rows = rows;
    batchBytes = batches.batchBytes;
    pages = new Page[batches.fields.length];
    for (int at = 0; at < pages.length; at++) pages[at] = new Page(batches.fields[at].dataType());
  }

  public boolean hasNext() {
    return rows.hasNext();
  }

  public Object next() {
    int count = 0, size = 0;
    for (; size <= batchBytes && rows.hasNext(); count++) {
      InternalRow row = (InternalRow) rows.next();
      for (int at = 0; at < pages.length; at++) size += 1 + pages[at].add(row, at, count);
    }
    ByteBuffer batch = ByteBuffer.allocate(size + Page.HEAD_BYTES * (pages.length + 1));
    batch.order(ByteOrder.LITTLE_ENDIAN).putInt(count).put(new byte[4 * pages.length]);
    for (int at = 0; at < pages.length; at++) {
      int start = batch.position();
      pages[at].moveTo(batch, count);
      batch.putInt(4 + 4 * at, batch.position() - start);
    }
    return Arrays.copyOf(batch.array(), batch.position());
  }
}

public class Page {
  static final int HEAD_BYTES = 64;
  private static final int TEXT = 0, LONG = 1, DATE = 2, FLOAT = 3, DOUBLE = 4, BINARY = 5, DECIMAL = 6;
  private static final String[] TYPES = {"string", "long", "date", "float", "double", "binary", "decimal"};

  private final DataType type;
  private int kind = LONG;
  private ByteBuffer values = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN);
  private byte[] present = new byte[1 << 10];
  private boolean hasNulls;

  /** Times are held as longs are. */
  Page(DataType type) {
    this.type = type;
    for (int at = 0; at < TYPES.length; at++) if (type.typeName().startsWith(TYPES[at])) kind = at;
  }

  /** Returns the bytes that the cell takes. */
  int add(InternalRow row, int cell, int number) {
    if (number >> 3 == present.length) present = Arrays.copyOf(present, 2 * present.length);
    if (row.isNullAt(cell)) {
      hasNulls = true;
      return 0;
    }
    present[number >> 3] |= (byte) (1 << (number & 7));
    int start = values.position();
    if (kind == TEXT) {
      UTF8String text = row.getUTF8String(cell);
      text.writeTo(room(4 + text.numBytes()).putInt(text.numBytes()));
    } else if (kind == LONG) room(8).putLong(row.getLong(cell));
    else if (kind == DATE) room(4).putInt(row.getInt(cell));
    else if (kind == FLOAT) room(4).putFloat(row.getFloat(cell));
    else if (kind == DOUBLE) room(8).putDouble(row.getDouble(cell));
    else {
      byte[] bytes = kind == BINARY ? row.getBinary(cell) : digitsOf(row, cell, (DecimalType) type);
      room(4 + bytes.length).putInt(bytes.length).put(bytes);
    }
    return values.position() - start;
  }

  private static byte[] digitsOf(InternalRow row, int cell, DecimalType type) {
    java.math.BigDecimal value = row.getDecimal(cell, type.precision(), type.scale()).toJavaBigDecimal();
    return value.setScale(type.scale()).unscaledValue().toByteArray();
  }

  private ByteBuffer room(int bytes) {
    if (values.remaining() >= bytes) return values;
    ByteBuffer larger = ByteBuffer.allocate(2 * values.capacity() + bytes).order(ByteOrder.LITTLE_ENDIAN);
    return values = larger.put(values.array(), 0, values.position());
  }

  void moveTo(ByteBuffer batch, int count) {
    int groups = (count + 7) / 8;
    ByteBuffer levels = ByteBuffer.allocate(groups + 8);
    if (hasNulls) varint(levels, 2 * groups + 1).put(present, 0, groups);
    else varint(levels, 2 * count).put((byte) 1);
    int size = 4 + levels.position() + values.position();
    // A `PageHeader` in Thrift's compact protocol: a data page, its size twice, its count, and plain values.
    varint(batch.put(new byte[] {0x15, 0, 0x15}), 2 * size);
    varint(batch.put((byte) 0x15), 2 * size);
    varint(batch.put(new byte[] {0x2c, 0x15}), 2 * count).put(new byte[] {0x15, 0, 0x15, 6, 0x15, 6, 0, 0});
    batch.putInt(levels.position()).put(levels.array(), 0, levels.position());
    batch.put(values.array(), 0, values.position());
    ((java.nio.Buffer) values).clear();
    Arrays.fill(present, (byte) 0);
    hasNulls = false;
  }

  private static ByteBuffer varint(ByteBuffer out, int value) {
    for (; value >= 0x80; value >>>= 7) out.put((byte) (value | 0x80));
    return out.put((byte) value);
  }
}
