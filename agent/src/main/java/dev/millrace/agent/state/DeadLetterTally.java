package dev.millrace.agent.state;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Counts the letters in one {@link DeadLetterFile} by their reason. Each update reads only what has been appended since
 * the last one, and keeps only the beginning of a line in memory.
 */
final class DeadLetterTally {
    private static final JsonFactory JSON = new JsonFactory();

    /** A reason may name a value, so there can be as many reasons as letters. Further ones are only counted. */
    private static final int MAX_REASONS = 20;

    /** The reason is written before the event, so it is within this many bytes of the line's start. */
    private static final int HEAD_BYTES = 8192;

    private final Map<String, Long> reasons = new HashMap<>();
    private @Nullable BasicFileAttributes counted;
    private long letters;

    /** The offset after the last line feed that has been read. */
    private long end;

    /** Whether text follows that line feed. A resend takes such text as a letter too. */
    private boolean lastLineOpen;

    long letters() {
        return letters + (lastLineOpen ? 1 : 0);
    }

    Map<String, Long> reasons() {
        return reasons;
    }

    void update(Path file) throws IOException {
        BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
        BasicFileAttributes before = counted;
        boolean sameFile = before != null && Objects.equals(before.fileKey(), now.fileKey());
        long growth = before == null ? 0 : now.size() - before.size();
        if (before != null
                && sameFile
                && growth == 0
                && before.lastModifiedTime().equals(now.lastModifiedTime())) {
            return;
        }
        counted = null;
        try (FileChannel channel = FileChannel.open(file)) {
            // Any change but an append means that someone has edited the file.
            if (!sameFile || growth <= 0 || !startsALine(channel, end)) {
                reasons.clear();
                letters = 0;
                end = 0;
            }
            readFromEnd(channel, now.size());
        }
        counted = now;
    }

    private static boolean startsALine(FileChannel channel, long offset) throws IOException {
        byte[] previous = new byte[1];
        return offset == 0 || (LocalFiles.read(channel, previous, 1, offset - 1) == 1 && previous[0] == '\n');
    }

    private void readFromEnd(FileChannel channel, long size) throws IOException {
        byte[] block = new byte[1 << 16];
        byte[] head = new byte[HEAD_BYTES];
        int length = 0;
        long offset = end;
        for (int read;
                offset < size && (read = LocalFiles.read(channel, block, block.length, offset)) > 0;
                offset += read) {
            for (int i = 0; i < read; i++) {
                if (block[i] == '\n') {
                    count(head, length);
                    length = 0;
                    end = offset + i + 1;
                } else if (length < head.length && (length > 0 || !Character.isWhitespace(block[i]))) {
                    head[length++] = block[i];
                }
            }
        }
        lastLineOpen = length > 0;
    }

    private void count(byte[] head, int length) {
        if (length > 0) {
            letters++;
            String reason = reasonIn(head, length);
            if (!reason.isEmpty() && (reasons.size() < MAX_REASONS || reasons.containsKey(reason))) {
                reasons.merge(reason, 1L, Long::sum);
            }
        }
    }

    /** Returns the reason of a line, or an empty text if none can be read. */
    private static String reasonIn(byte[] head, int length) {
        try (JsonParser json = JSON.createParser(head, 0, length)) {
            json.nextToken();
            for (String field; (field = json.nextFieldName()) != null; json.skipChildren()) {
                if (json.nextToken() == JsonToken.VALUE_STRING && field.equals("reason")) {
                    return json.getText();
                }
            }
            return "";
        } catch (IOException damaged) {
            return "";
        }
    }
}
