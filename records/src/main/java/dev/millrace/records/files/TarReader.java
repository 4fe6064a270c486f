package dev.millrace.records.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.page.BadDataException;
import dev.millrace.records.text.ByteSearch;
import dev.millrace.records.typed.WatchedStream;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Member;
import java.util.Arrays;
import java.util.Optional;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarUtils;
import org.jspecify.annotations.Nullable;

/** Reads a tar archive as a stream. */
final class TarReader implements MemberReader {
    private static final int RECORD = 512;

    private final InputStream in;
    private final String name;
    private final TarArchiveInputStream tar;

    /** The library takes an archive that is cut between two members for a whole one. Only its end marker tells. */
    private boolean sawEndMarker;

    TarReader(InputStream raw, String name) throws IOException {
        in = new BufferedInputStream(raw);
        this.name = name;
        in.mark(RECORD);
        byte[] head = in.readNBytes(RECORD);
        in.reset();
        if (!isTar(head) && !isZero(head)) {
            throw new BadDataException(name + " is not a tar archive. If it is compressed, list that decoder first");
        }
        tar = new TarArchiveInputStream(in, RECORD, UTF_8.name()) {
            @Override
            protected boolean isEOFRecord(byte @Nullable [] record) {
                boolean isEnd = super.isEOFRecord(record);
                sawEndMarker |= isEnd && record != null;
                return isEnd;
            }
        };
    }

    /** Old archives have no magic bytes, so the checksum of the first header decides. Text has no zero bytes. */
    static boolean isTar(byte[] head) {
        try {
            return head.length >= RECORD
                    && ByteSearch.count(head, 0, RECORD, (byte) 0) > 0
                    && TarUtils.verifyCheckSum(Arrays.copyOf(head, RECORD));
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    private static boolean isZero(byte[] bytes) {
        return ByteSearch.count(bytes, 0, bytes.length, (byte) 0) == bytes.length;
    }

    @Override
    public Optional<Member> next() throws IOException {
        for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
            if (!entry.isCheckSumOK()) {
                throw new IOException("the header of a member is damaged");
            }
            if (!entry.isDirectory()) {
                return Optional.of(new Member(
                        entry.getName(), entry.isSymbolicLink() || entry.isLink(), () -> new WatchedStream(tar)));
            }
        }
        if (!sawEndMarker) {
            throw new EOFException("the archive has no end marker");
        }
        for (byte[] rest = in.readNBytes(RECORD); rest.length > 0; rest = in.readNBytes(RECORD)) {
            if (!isZero(rest)) {
                throw new BadDataException(
                        name + " goes on after its end; it is damaged, or several archives were joined");
            }
        }
        return Optional.empty();
    }

    @Override
    public void close() throws IOException {
        tar.close();
    }
}
