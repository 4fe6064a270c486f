package dev.millrace.simulator.machine;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.FileSystemException;
import java.nio.file.OpenOption;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A descriptor of a file or folder on a simulated disk. */
final class OpenFile extends FileChannel {
    private final Machine machine;
    private final SimulatedProcess process;
    private final Disk disk;
    private final String path;
    private final Inode inode;
    private final Set<? extends OpenOption> options;
    private long position;

    private OpenFile(Machine machine, String path, Set<? extends OpenOption> options) throws IOException {
        this.machine = machine;
        this.path = path;
        this.options = options;
        process = machine.process();
        disk = machine.disk(path);
        inode = disk.get(path);
    }

    static OpenFile open(Machine machine, String path, Set<? extends OpenOption> options) throws IOException {
        Disk disk = machine.disk(path);
        boolean exclusive = options.contains(StandardOpenOption.CREATE_NEW);
        boolean creates = exclusive || (options.contains(StandardOpenOption.CREATE) && disk.find(path) == null);
        machine.call(creates ? Faults.Call.CREATE : Faults.Call.OPEN, path, () -> {
            if (exclusive || (creates && disk.find(path) == null)) {
                disk.create(path, false);
            }
        });
        OpenFile file = new OpenFile(machine, path, options);
        if (options.contains(StandardOpenOption.TRUNCATE_EXISTING)) {
            disk.truncate(file.writable(), 0);
        }
        file.inode.descriptors++;
        file.process.openFiles().add(file);
        return file;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        int count = read(target, position);
        position += Math.max(0, count);
        return count;
    }

    @Override
    public int read(ByteBuffer target, long at) throws IOException {
        Inode.Data file = data();
        machine.call(Faults.Call.READ, path, () -> {});
        if (at >= file.length()) {
            return -1;
        }
        byte[] bytes = file.read((int) at, target.remaining());
        target.put(bytes);
        return bytes.length;
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        position = position();
        int count = write(source, position);
        position += count;
        return count;
    }

    @Override
    public int write(ByteBuffer source, long at) throws IOException {
        Inode.Data file = writable();
        int count = source.remaining();
        machine.call(
                Faults.Call.WRITE,
                path,
                () -> disk.write(path, file, (int) at, source, count),
                () -> disk.write(path, file, (int) at, source, machine.random().nextInt(count + 1)));
        if (options.contains(StandardOpenOption.DSYNC) || options.contains(StandardOpenOption.SYNC)) {
            force(false);
        }
        return count - source.remaining();
    }

    @Override
    public long position() throws IOException {
        return options.contains(StandardOpenOption.APPEND) ? size() : position;
    }

    @Override
    public FileChannel position(long newPosition) {
        position = newPosition;
        return this;
    }

    @Override
    public long size() throws IOException {
        return data().length();
    }

    @Override
    public FileChannel truncate(long size) throws IOException {
        Inode.Data file = writable();
        machine.call(Faults.Call.TRUNCATE, path, () -> disk.truncate(file, (int) size));
        position = Math.min(position, size);
        return this;
    }

    @Override
    public void force(boolean metadata) throws IOException {
        checkOpen();
        machine.call(Faults.Call.SYNC, path, () -> disk.sync(inode), () -> {
            if (inode instanceof Inode.Data file) {
                file.dropUnsyncedWrites();
            }
        });
    }

    @Override
    public @Nullable FileLock tryLock(long from, long size, boolean shared) throws IOException {
        Inode.Data file = data();
        if (file.lockHolder != null && file.lockHolder.process != process) {
            return null;
        }
        file.lockHolder = this;
        return new FileLock(this, from, size, shared) {
            @Override
            public boolean isValid() {
                return file.lockHolder == OpenFile.this;
            }

            @Override
            public void release() {
                unlock();
            }
        };
    }

    @Override
    protected void implCloseChannel() {
        if (process.openFiles().remove(this)) {
            unlock();
            inode.descriptors--;
            disk.release(inode);
        }
    }

    /** As in POSIX, any descriptor of a file gives up the lock of its whole process. */
    private void unlock() {
        if (inode instanceof Inode.Data file && file.lockHolder != null && file.lockHolder.process == process) {
            file.lockHolder = null;
        }
    }

    private void checkOpen() throws ClosedChannelException {
        process.checkAlive();
        if (!isOpen()) {
            throw new ClosedChannelException();
        }
    }

    private Inode.Data data() throws IOException {
        checkOpen();
        if (inode instanceof Inode.Data file) {
            return file;
        }
        throw new FileSystemException(path, null, "Is a directory");
    }

    private Inode.Data writable() throws IOException {
        if (!options.contains(StandardOpenOption.WRITE) && !options.contains(StandardOpenOption.APPEND)) {
            throw new NonWritableChannelException();
        }
        return data();
    }

    @Override
    public long read(ByteBuffer[] targets, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long transferTo(long from, long count, WritableByteChannel target) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long transferFrom(ReadableByteChannel source, long at, long count) {
        throw new UnsupportedOperationException();
    }

    @Override
    public MappedByteBuffer map(MapMode mode, long from, long size) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileLock lock(long from, long size, boolean shared) {
        throw new UnsupportedOperationException();
    }
}
