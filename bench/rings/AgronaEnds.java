// Usage: AgronaEnds produce|consume PATH COUNT
//
// The quotes of support/tally.ts through Agrona's own OneToOneRingBuffer, written in place.
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;

public final class AgronaEnds implements MessageHandler {
  private long sum;
  private double prices;

  @Override
  public void onMessage(int type, MutableDirectBuffer buffer, int at, int length) {
    sum += buffer.getInt(at) + buffer.getLong(at + 4) + buffer.getInt(at + 20) + buffer.getInt(at + 24);
    prices += buffer.getDouble(at + 12);
  }

  private static void produce(OneToOneRingBuffer ring, int from, int to) {
    final MutableDirectBuffer buffer = ring.buffer();
    for (int n = from; n < to; n++) {
      int at;
      while ((at = ring.tryClaim(1, 28)) < 0) Thread.onSpinWait();
      buffer.putInt(at, n);
      buffer.putLong(at + 4, n);
      buffer.putDouble(at + 12, n & 255);
      buffer.putInt(at + 20, n & 1023);
      buffer.putInt(at + 24, 7);
      ring.commit(at);
    }
  }

  private void consume(OneToOneRingBuffer ring, int total) {
    int count = 0;
    while (count < total / 4) count += ring.read(this);
    final int timedFrom = count;
    final long start = System.nanoTime();
    while (count < total) count += ring.read(this);
    final double rate = 1000.0 * (count - timedFrom) / (System.nanoTime() - start);
    System.out.println("{\"rate\":" + rate + ",\"count\":" + count + ",\"sum\":" + sum + ",\"prices\":" + prices + "}");
  }

  public static void main(String[] args) throws Exception {
    final int total = Integer.parseInt(args[2]);
    try (FileChannel file = new RandomAccessFile(args[1], "rw").getChannel()) {
      final var ring = new OneToOneRingBuffer(new UnsafeBuffer(file.map(FileChannel.MapMode.READ_WRITE, 0, file.size())));
      if (args[0].equals("consume")) new AgronaEnds().consume(ring, total);
      else for (int n = 0; n < total; n += 1024) produce(ring, n, n + 1024);
    }
  }
}
