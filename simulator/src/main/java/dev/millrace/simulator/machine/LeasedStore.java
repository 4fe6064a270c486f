package dev.millrace.simulator.machine;

import dev.millrace.api.load.SeekableStream;
import dev.millrace.simulator.machine.Faults.Call;
import dev.millrace.storage.FencingStore;
import dev.millrace.storage.TruncatableFile;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A client of the {@link LeasedDisk}. Each method is one atomic call, which may fail before or after it takes effect. */
final class LeasedStore implements FencingStore {
    private static final String BY_IDENTITY = LeasedDisk.MOUNT_POINT + "/.inodes/";

    private interface Request<T> {
        T run() throws IOException;
    }

    private final Machine machine;
    private final LeasedDisk server;
    private final Disk disk;

    /** Whether another client has taken a file away from this one. */
    private boolean isFenced;

    LeasedStore(Machine machine) {
        this.machine = machine;
        server = machine.leasedDisk();
        disk = server.disk;
    }

    private <T> T ask(Call call, String path, Request<T> request) throws IOException {
        List<T> answer = new ArrayList<>();
        machine.callServer(call, path, () -> answer.add(request.run()));
        return answer.get(0);
    }

    private @Nullable Inode lookUp(String path) {
        if (!path.startsWith(BY_IDENTITY)) {
            return disk.find(path);
        }
        long number = Long.parseLong(path.substring(BY_IDENTITY.length()));
        List<String> paths = server.paths(file -> file.number == number);
        return paths.isEmpty() ? null : disk.find(paths.get(0));
    }

    private Inode.Data file(String path) throws FileNotFoundException {
        if (lookUp(path) instanceof Inode.Data file) {
            return file;
        }
        throw new FileNotFoundException(path);
    }

    private static long length(@Nullable Inode inode) {
        return inode instanceof Inode.Data file ? file.length() : 0;
    }

    @Override
    public String root() {
        return LeasedDisk.ROOT;
    }

    @Override
    public String absolute(String path) {
        return Path.of("/").resolve(path).normalize().toString();
    }

    @Override
    public String pathByIdentity(String identity, String seenAt) {
        return BY_IDENTITY + identity;
    }

    @Override
    public Optional<Entry> find(String path) throws IOException {
        return ask(
                Call.OPEN,
                path,
                () -> Optional.ofNullable(lookUp(path))
                        .map(inode -> new Entry(Long.toString(inode.number), length(inode))));
    }

    @Override
    public List<Child> children(String folder) throws IOException {
        return ask(
                Call.LIST,
                folder,
                () -> disk.find(absolute(folder)) instanceof Inode.Folder found
                        ? found.entries.entrySet().stream()
                                .map(child -> new Child(
                                        child.getKey(),
                                        child.getValue() instanceof Inode.Folder,
                                        false,
                                        length(child.getValue()),
                                        0))
                                .toList()
                        : List.of());
    }

    @Override
    public byte[] read(String path, int limit) throws IOException {
        return ask(Call.READ, path, () -> file(path).read(0, limit));
    }

    @Override
    public SeekableStream openToRead(String path) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(read(path, 1 << 30));
        return new SeekableStream() {
            @Override
            public long length() {
                return bytes.limit();
            }

            @Override
            public long position() {
                return bytes.position();
            }

            @Override
            public void seek(long position) {
                bytes.position((int) position);
            }

            @Override
            public boolean hasChanged() {
                return false;
            }

            @Override
            public int read(byte[] into, int from, int length) {
                int count = Math.min(length, bytes.remaining());
                bytes.get(into, from, count);
                return count == 0 && length > 0 ? -1 : count;
            }
        };
    }

    @Override
    public boolean isOpenForWriting(String path) throws IOException {
        return ask(Call.OPEN, path, () -> isOpen(file(path)));
    }

    private boolean isOpen(Inode file) {
        return server.leases.containsKey(file) || server.recovering.contains(file);
    }

    @Override
    public TruncatableFile create(String path) throws IOException {
        return ask(Call.CREATE, path, () -> {
            Inode.Data file = disk.createWithFolders(path);
            server.leases.put(file, this);
            server.created(file, machine.process(), isFenced);
            return new Output(path, file);
        });
    }

    @Override
    public boolean rename(String from, String to) throws IOException {
        return ask(Call.RENAME, from, () -> {
            file(from);
            boolean isFree = disk.find(to) == null;
            if (isFree) {
                disk.rename(from, to, false);
            }
            return isFree;
        });
    }

    @Override
    public void delete(String path) throws IOException {
        machine.callServer(Call.DELETE, path, () -> {
            if (disk.find(path) != null) {
                disk.delete(path);
            }
        });
    }

    @Override
    public boolean fence(String path) throws IOException {
        return ask(Call.TRUNCATE, path, () -> recoverLease(file(path)));
    }

    /** The writer is stopped at once, but the file may stay open for some more calls. */
    private boolean recoverLease(Inode file) {
        LeasedStore holder = server.leases.remove(file);
        if (holder != null) {
            holder.isFenced = true;
            server.recovering.add(file);
        }
        if (machine.random().nextBoolean()) {
            server.recovering.remove(file);
        }
        return !isOpen(file);
    }

    @Override
    public boolean truncate(String path, long length) throws IOException {
        return ask(Call.TRUNCATE, path, () -> {
            Inode.Data file = file(path);
            boolean isClosed = recoverLease(file);
            if (isClosed) {
                disk.truncate(file, (int) length);
            }
            return isClosed;
        });
    }

    /** As on HDFS, it takes two calls, between which the file is open. */
    @Override
    public void append(String path, byte[] bytes) throws IOException {
        try (Output out = ask(Call.OPEN, path, () -> {
            if (isOpen(file(path))) {
                throw new IOException(path + " is being written by another client");
            }
            server.leases.put(file(path), this);
            return new Output(path, file(path));
        })) {
            out.write(bytes);
        }
    }

    @Override
    public boolean mayWriteIn(String folder) throws IOException {
        return ask(Call.OPEN, folder, () -> true);
    }

    @Override
    public void checkWritable(String folder) {}

    @Override
    public void syncNames() {}

    @Override
    public boolean allowsColon() {
        return false;
    }

    /** Open files keep their leases. */
    @Override
    public void close() {}

    /** Bytes reach the server at a sync, and sometimes earlier. Writes to a deleted file succeed. */
    private final class Output extends TruncatableFile {
        private final String path;
        private final Inode.Data file;
        private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();
        private long length;
        private boolean isBroken;
        private boolean isClosed;

        Output(String path, Inode.Data file) {
            this.path = path;
            this.file = file;
        }

        @Override
        public void write(byte[] bytes, int from, int count) throws IOException {
            unsent.write(bytes, from, count);
            length += count;
            if (machine.random().nextInt(4) == 0) {
                send(Call.WRITE, machine.random().nextInt(unsent.size() + 1), false);
            }
        }

        @Override
        public void sync() throws IOException {
            send(Call.SYNC, unsent.size(), false);
        }

        @Override
        public void close() throws IOException {
            if (!isClosed) {
                send(Call.SYNC, unsent.size(), true);
                isClosed = true;
            }
        }

        /** After one failure, all further calls fail. */
        private void send(Call call, int count, boolean isLast) throws IOException {
            if (isBroken) {
                throw new IOException("the stream to " + path + " has failed");
            }
            isBroken = true;
            byte[] bytes = unsent.toByteArray();
            machine.callServer(call, path, () -> {
                if (!LeasedStore.this.equals(server.leases.get(file)) || (isLast && file.links == 0)) {
                    throw new IOException("this client has no lease on " + path);
                }
                file.write(file.length(), ByteBuffer.wrap(bytes), count);
                if (isLast) {
                    server.leases.remove(file);
                }
            });
            unsent.reset();
            unsent.write(bytes, count, bytes.length - count);
            isBroken = false;
        }

        @Override
        public void rollBack(long committed, byte[] trailer) throws IOException {
            if (file.links > 0) {
                close();
                String byIdentity = pathByIdentity(identity(), path);
                truncate(byIdentity, committed);
                append(byIdentity, trailer);
            }
        }

        @Override
        public String identity() {
            return Long.toString(file.number);
        }

        @Override
        public long length() {
            return length;
        }

        @Override
        public boolean matches(Entry entry) {
            return entry.identity().equals(identity());
        }

        @Override
        public void abandon() {}
    }
}
