package dev.millrace.records.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.api.load.SeekableStream;
import dev.millrace.api.page.BadDataException;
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
            zip = ZipFile.builder()
                    .setSeekableByteChannel(new ReadChannel(file, name))
                    .get();
            requireWhole(file);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e.getCause() instanceof NamedStream.ReadFailure failure
                    ? failure
                    : new BadDataException(name + " is not a whole zip file; it may have been cut or damaged");
        }
        unread = zip.getEntriesInPhysicalOrder().asIterator();
    }

    /**
     * The library ends the directory at the first damaged entry. In a file that is cut, it may also find the directory of an
     * archive that is stored inside.
     */
    private void requireWhole(SeekableStream file) throws IOException {
        file.seek(Math.max(0, length - TAIL));
        byte[] tail = file.readAllBytes();
        String text = new String(tail, ISO_8859_1);
        ByteBuffer numbers = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN);
        // Only the low 16 bits are compared, since some programs let the count wrap around.
        char count = numbers.getChar(text.lastIndexOf(END) + COUNT_IN_END);
        if (count == Character.MAX_VALUE && text.contains(END_64)) {
            count = numbers.getChar(text.lastIndexOf(END_64) + COUNT_IN_END_64);
        }
        if (count != (char) entries().size() || zip.getFirstLocalFileHeaderOffset() > 0) {
            throw new IOException("the directory is not whole");
        }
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
