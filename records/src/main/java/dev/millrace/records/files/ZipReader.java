package dev.millrace.records.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.api.load.SeekableStream;
import dev.millrace.api.page.BadDataException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Member;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** Reads a zip archive by its central directory, which alone says what the archive holds and that it is whole. */
public final class ZipReader implements MemberReader {
    /** The record that ends an archive lies within this many bytes of the end, since only a comment follows it. */
    private static final int TAIL = 66 << 10;

    private static final String END = "PK\5\6";
    private static final int COUNT_IN_END = 10;
    private static final String END_64 = "PK\6\6";
    private static final int COUNT_IN_END_64 = 32;

    private final String name;
    private final long length;
    private final ZipFile zip;
    private final Iterator<ZipArchiveEntry> unread;

    /** A stream that cannot seek is first copied to a temporary file. */
    public ZipReader(InputStream in, String name) throws IOException {
        this.name = name;
        SeekableStream file = SeekableCopy.of(in);
        length = file.length();
        try {
            int members = countMembers(file);
            zip = ZipFile.builder()
                    .setSeekableByteChannel(new ReadChannel(file, name))
                    .get();
            // The library ends the directory at the first damaged entry. In a file that is cut, it may also find the
            // directory of an archive that is stored inside.
            if (members != (char) entries().size() || zip.getFirstLocalFileHeaderOffset() > 0) {
                throw new IOException("the directory is not whole");
            }
        } catch (IOException | RuntimeException e) {
            file.close();
            throw NamedStream.explained(e)
                    .orElseGet(() -> new BadDataException(
                            name + " is not a whole zip file; it is cut, damaged or in another format"));
        }
        unread = zip.getEntriesInPhysicalOrder().asIterator();
    }

    /** Returns the low 16 bits of the count that the archive states, since some programs let it wrap around. */
    private char countMembers(SeekableStream file) throws IOException {
        byte[] tail;
        try {
            file.seek(Math.max(0, length - TAIL));
            tail = file.readAllBytes();
        } catch (IOException e) {
            throw new NamedStream.ReadFailure(name, e);
        }
        String text = new String(tail, ISO_8859_1);
        if (!text.contains(END)) {
            throw new EOFException("the archive has no end record");
        }
        ByteBuffer numbers = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN);
        char count = numbers.getChar(text.lastIndexOf(END) + COUNT_IN_END);
        return count == Character.MAX_VALUE && text.contains(END_64)
                ? numbers.getChar(text.lastIndexOf(END_64) + COUNT_IN_END_64)
                : count;
    }

    /** Returns the size of the archive itself. */
    public long length() {
        return length;
    }

    public List<ZipArchiveEntry> entries() {
        return Collections.list(zip.getEntries());
    }

    @Override
    public Optional<Member> next() {
        while (unread.hasNext()) {
            ZipArchiveEntry entry = unread.next();
            if (!entry.isDirectory()) {
                return Optional.of(new Member(entry.getName(), entry.isUnixSymlink(), () -> open(entry)));
            }
        }
        return Optional.empty();
    }

    /** Opens a member. The stream fails if its size or its checksum is not the one in the directory. */
    public InputStream open(ZipArchiveEntry entry) throws IOException {
        if (entry.getGeneralPurposeBit().usesEncryption()) {
            throw new BadDataException(name + " is encrypted; unpack it with its password first");
        }
        return new CheckedInputStream(zip.getInputStream(entry), new CRC32()) {
            private long size;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] into, int from, int wanted) throws IOException {
                int count = super.read(into, from, wanted);
                size += Math.max(0, count);
                if (size > entry.getSize()
                        || (count < 0
                                && (size < entry.getSize() || getChecksum().getValue() != entry.getCrc()))) {
                    throw new IOException("it is damaged, since its size or checksum is wrong");
                }
                return count;
            }
        };
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
