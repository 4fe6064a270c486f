package dev.millrace.sources.spooldir;

import dev.millrace.sources.files.FileStat;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * How far a spooled file has been read, and how to recognise the file again. It is stored as a stream's note, and as a
 * marker file in {@code trackerDir}.
 *
 * @param file the file as the latest pass found it; its device is not stored
 * @param bytesRead how many of the file's bytes have become events
 * @param checksum the CRC32C of the first and the last 4 KiB of those bytes
 * @param tailEmitted whether the events include a last line without a line feed
 * @param replayFrom where to begin after a restart; all earlier events are safe
 */
record Checkpoint(FileStat file, long bytesRead, long checksum, boolean tailEmitted, Offset replayFrom) {
    /** A deserializer's {@linkplain Deserializer.Events#position position}, and the number of the event that is there. */
    record Offset(long event, long position) {
        static final Offset START = new Offset(0, 0);
    }

    private static final int CHECKED_BYTES = 4096;
    private static final long NO_CHECKSUM = -1;

    static Checkpoint unread(FileStat file) {
        return new Checkpoint(file, 0, 0, false, Offset.START);
    }

    /** Returns the checkpoint for the next pass over the same bytes, in the file as it is now. */
    Checkpoint resumeIn(FileStat now, Offset from) {
        return new Checkpoint(now, bytesRead, checksum, false, from);
    }

    /** Parses a stream's note. Returns null for the note of another type of source that had the same name. */
    static @Nullable Checkpoint parse(String note) {
        if (note.startsWith("spool-1 ")) {
            String[] fields = note.split(" ", 5);
            FileStat file = fileStat(fields);
            return new Checkpoint(file, file.size(), NO_CHECKSUM, true, Offset.START);
        }
        if (note.startsWith("spool-2 ")) {
            String[] fields = note.split(" ", 10);
            return new Checkpoint(
                    fileStat(fields),
                    Long.parseLong(fields[4]),
                    Long.parseLong(fields[5]),
                    Boolean.parseBoolean(fields[6]),
                    new Offset(Long.parseLong(fields[7]), Long.parseLong(fields[8])));
        }
        return null;
    }

    private static FileStat fileStat(String[] fields) {
        Path path = Path.of(fields[fields.length - 1]);
        return new FileStat(path, 0, Long.parseLong(fields[1]), Long.parseLong(fields[2]), Long.parseLong(fields[3]));
    }

    String note() {
        return "spool-2 " + file.inode() + " " + file.size() + " " + file.modified() + " " + bytesRead + " " + checksum
                + " " + tailEmitted + " " + replayFrom.event() + " " + replayFrom.position() + " " + file.path();
    }

    /** Whether a file is this one, with at most something added. An inode alone does not tell, since inodes are reused. */
    boolean continuesIn(FileStat now) throws IOException {
        if (now.inode() != file.inode() || now.size() < bytesRead) {
            return false;
        }
        if (bytesRead == 0 || now.hasSameSizeAndTime(file)) {
            return true;
        }
        // A later time without new bytes means that it was written over. An earlier one is what cp -p sets at its end.
        if (now.size() == bytesRead && now.modified() > file.modified()) {
            return false;
        }
        try (FileChannel channel = now.open()) {
            return channel != null && checksum(channel, bytesRead) == checksum;
        } catch (AccessDeniedException e) {
            return false;
        }
    }

    static long checksum(FileChannel channel, long length) throws IOException {
        FileContent content = new FileContent(channel, length);
        CRC32C crc = new CRC32C();
        crc.update(content.readNBytes(CHECKED_BYTES));
        content.seek(Math.max(content.tell(), length - CHECKED_BYTES));
        crc.update(content.readNBytes(CHECKED_BYTES));
        return crc.getValue();
    }
}
