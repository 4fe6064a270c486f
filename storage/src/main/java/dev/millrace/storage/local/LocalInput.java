package dev.millrace.storage.local;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.load.SeekableStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;

/** A local file that is open for reading. */
final class LocalInput extends SeekableStream {
    /** A program that copies a file can set its modification time, but not its change time. */
    private static final String VERSION = "unix:ino,size,ctime";

    private final Path path;
    private final Map<String, Object> opened;
    private final FileChannel channel;

    LocalInput(Path path) throws IOException {
        this.path = path;
        opened = Files.readAttributes(path, VERSION);
        channel = FileChannel.open(path);
    }

    @Override
    public long length() {
        return (Long) requireNonNull(opened.get("size"));
    }

    @Override
    public long position() throws IOException {
        return channel.position();
    }

    @Override
    public void seek(long position) throws IOException {
        channel.position(position);
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
        return channel.read(ByteBuffer.wrap(into, from, Math.min(length, LocalFile.MAX_TRANSFER)));
    }

    /** An open file keeps its bytes when it is deleted or renamed, or when another file takes its name. */
    @Override
    public boolean hasChanged() throws IOException {
        try {
            Map<String, Object> now = Files.readAttributes(path, VERSION);
            return requireNonNull(now.get("ino")).equals(opened.get("ino")) && !now.equals(opened);
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
