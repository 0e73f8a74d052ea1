import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.zip.CRC32;

/**
 * Both sides of the three-file bus in test/fixtures/schemas/order-bus.yaml.
 *
 * <pre>
 * OrderBus produce FOLDER COUNT [SLOTS BYTES]   creates the bus, waits for a consumer, sends, and shuts down
 * OrderBus consume FOLDER                       waits for the bus, and reads until it is shut down and empty
 * </pre>
 *
 * Each prints "ready" once it is attached, and at the end one line of JSON: orders, quantity, cents and seconds. Order
 * i has id i, quantity 100 + i mod 900, price 150.50 + (i mod 100) / 100 and symbol AAPL.
 */
public final class OrderBus {
    private static final VarHandle INT = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    // control.shm
    private static final int CONTROL_SIZE = 256, MAGIC = 0x42555343, VERSION_AT = 4, SHUTDOWN_AT = 32;
    private static final int PRODUCER_STATUS_AT = 8, PRODUCER_HEARTBEAT_AT = 16;
    private static final int CONSUMER_STATUS_AT = 12, CONSUMER_HEARTBEAT_AT = 24;
    // index.shm
    private static final int PUBLISHED_AT = 0, CONSUMED_AT = 64, ENTRIES_AT = 128, ENTRY_SIZE = 32;
    private static final int LENGTH_AT = 8, TYPE_AT = 12, TIMESTAMP_AT = 16, CRC_AT = 24;

    private static final int ORDER = 1, LONGEST_MESSAGE = 22 + 0xFFFF;
    private static final byte[] SYMBOL = "AAPL".getBytes(StandardCharsets.UTF_8);

    private final ByteBuffer control, index, data;
    private final int slots, capacity;
    private final ByteBuffer message = ByteBuffer.allocate(LONGEST_MESSAGE);
    private final CRC32 crc = new CRC32();
    private long orders, totalQuantity, totalCents;

    private OrderBus(Path folder) throws IOException {
        control = map(folder.resolve("control.shm"));
        index = map(folder.resolve("index.shm"));
        data = map(folder.resolve("data.shm"));
        slots = (index.capacity() - ENTRIES_AT) / ENTRY_SIZE;
        capacity = data.capacity();
    }

    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[1]);
        if (args[0].equals("consume")) {
            attach(folder).consume();
        } else {
            int slots = args.length > 3 ? Integer.parseInt(args[3]) : 8192;
            int capacity = args.length > 4 ? Integer.parseInt(args[4]) : 4 << 20;
            create(folder, slots, capacity).produce(Long.parseLong(args[2]));
        }
    }

    private static OrderBus create(Path folder, int slots, int capacity) throws IOException {
        Files.createDirectories(folder);
        zeroed(folder.resolve("control.shm"), CONTROL_SIZE);
        zeroed(folder.resolve("index.shm"), ENTRIES_AT + (long) slots * ENTRY_SIZE);
        zeroed(folder.resolve("data.shm"), capacity);
        OrderBus bus = new OrderBus(folder);
        bus.control.putInt(VERSION_AT, 1);
        INT.setRelease(bus.control, 0, MAGIC);
        return bus;
    }

    private static OrderBus attach(Path folder) throws IOException {
        Path path = folder.resolve("control.shm");
        await(() -> path.toFile().length() >= CONTROL_SIZE);
        ByteBuffer control = map(path);
        await(() -> (int) INT.getAcquire(control, 0) != 0);
        check(control.getInt(0) == MAGIC && control.getInt(VERSION_AT) == 1, "not an order bus of version 1");
        return new OrderBus(folder);
    }

    private void produce(long count) {
        announce(PRODUCER_STATUS_AT, PRODUCER_HEARTBEAT_AT);
        await(() -> (int) INT.getAcquire(control, CONSUMER_STATUS_AT) == 1);
        long started = System.nanoTime();
        // Where each unconsumed entry's payload starts, counted from the first byte ever written.
        long[] starts = new long[slots];
        long written = 0, consumed = 0;
        int slot = 0, oldestSlot = 0, offset = 0;
        for (long i = 0; i < count; i++) {
            int quantity = 100 + (int) (i % 900);
            double price = 150.50 + (i % 100) / 100.0;
            message.clear().putLong(i).putInt(quantity).putDouble(price).putShort((short) SYMBOL.length).put(SYMBOL);
            int length = message.position();

            for (long tries = 0; i > consumed; tries++) {
                if (i - consumed < slots && written + length - starts[oldestSlot] <= capacity) break;
                if (tries > 0) idle(tries);
                consumed = (long) LONG.getAcquire(index, CONSUMED_AT);
                oldestSlot = (int) (consumed % slots);
            }

            int beforeEnd = Math.min(length, capacity - offset);
            data.put(offset, message.array(), 0, beforeEnd);
            if (beforeEnd < length) data.put(0, message.array(), beforeEnd, length - beforeEnd);
            int entry = ENTRIES_AT + slot * ENTRY_SIZE;
            index.putLong(entry, offset).putInt(entry + LENGTH_AT, length).putInt(entry + TYPE_AT, ORDER);
            index.putLong(entry + TIMESTAMP_AT, System.nanoTime()).putInt(entry + CRC_AT, checksum(length));
            LONG.setRelease(index, PUBLISHED_AT, i + 1);

            starts[slot] = written;
            written += length;
            offset += length;
            if (offset >= capacity) offset -= capacity;
            if (++slot == slots) slot = 0;
            tally(quantity, price);
        }
        INT.setRelease(control, SHUTDOWN_AT, 1);
        await(() -> (long) LONG.getAcquire(index, CONSUMED_AT) == count);
        report(started);
    }

    private void consume() {
        announce(CONSUMER_STATUS_AT, CONSUMER_HEARTBEAT_AT);
        long position = (long) LONG.getAcquire(index, CONSUMED_AT), started = 0;
        int slot = (int) (position % slots);
        for (long tries = 0; ; tries++) {
            // In this order, so that the last orders are seen before the shutdown is believed.
            boolean shutDown = (int) INT.getAcquire(control, SHUTDOWN_AT) == 1;
            long published = (long) LONG.getAcquire(index, PUBLISHED_AT);
            if (position == published) {
                if (shutDown) break;
                idle(tries);
                continue;
            }
            if (orders == 0) started = System.nanoTime();
            for (long end = Math.min(published, position + 1024); position < end; position++) {
                read(ENTRIES_AT + slot * ENTRY_SIZE, position);
                if (++slot == slots) slot = 0;
            }
            LONG.setRelease(index, CONSUMED_AT, position);
            tries = 0;
        }
        report(orders == 0 ? System.nanoTime() : started);
    }

    private void read(int entry, long position) {
        int offset = (int) index.getLong(entry), length = index.getInt(entry + LENGTH_AT);
        int beforeEnd = Math.min(length, capacity - offset);
        data.get(offset, message.array(), 0, beforeEnd);
        if (beforeEnd < length) data.get(0, message.array(), beforeEnd, length - beforeEnd);
        check(checksum(length) == index.getInt(entry + CRC_AT), "a payload fails its checksum");
        if (index.getInt(entry + TYPE_AT) != ORDER) return;
        check(message.getLong(0) == position, "an order is out of sequence");
        check(length == 22 + Short.toUnsignedInt(message.getShort(20)), "a symbol does not end with its order");
        tally(message.getInt(8), message.getDouble(12));
    }

    private int checksum(int length) {
        crc.reset();
        crc.update(message.array(), 0, length);
        return (int) crc.getValue();
    }

    private void tally(int quantity, double price) {
        orders++;
        totalQuantity += quantity;
        totalCents += quantity * Math.round(price * 100);
    }

    private void report(long started) {
        System.out.printf(Locale.ROOT, "{\"orders\":%d,\"quantity\":%d,\"cents\":%d,\"seconds\":%.6f}%n",
                orders, totalQuantity, totalCents, (System.nanoTime() - started) / 1e9);
    }

    private void announce(int statusAt, int heartbeatAt) {
        Runnable beat = () -> LONG.setRelease(control, heartbeatAt, System.currentTimeMillis());
        beat.run();
        INT.setRelease(control, statusAt, 1);
        Thread heart = new Thread(() -> {
            while (true) {
                LockSupport.parkNanos(100_000_000);
                beat.run();
            }
        });
        heart.setDaemon(true);
        heart.start();
        System.out.println("ready");
    }

    private static void await(BooleanSupplier condition) {
        for (long tries = 0; !condition.getAsBoolean(); tries++) idle(tries);
    }

    private static void idle(long tries) {
        if (tries < 1000) Thread.onSpinWait();
        else if (tries < 1100) Thread.yield();
        else LockSupport.parkNanos(50_000);
    }

    private static void zeroed(Path path, long size) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.setLength(0);
            file.setLength(size);
        }
    }

    private static ByteBuffer map(Path path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            return file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, file.length());
        }
    }

    private static void check(boolean holds, String problem) {
        if (!holds) throw new IllegalStateException(problem);
    }
}
