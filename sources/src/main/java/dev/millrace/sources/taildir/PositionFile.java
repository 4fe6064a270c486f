package dev.millrace.sources.taildir;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.millrace.sources.files.FileStat;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Flume's position file: {@code [{"inode":1234,"pos":56,"file":"/var/log/app.log"}]}. */
final class PositionFile {

    private static final Logger LOG = LoggerFactory.getLogger(PositionFile.class);

    private PositionFile() {}

    record Entry(long offset, String file) {
        /**
         * Whether this entry describes a file that has its inode, and that may have been rotated to another name since.
         */
        boolean names(FileStat now) {
            Path listed = Path.of(file);
            boolean isRelated = now.path().toString().startsWith(file)
                    || !Collections.disjoint(
                            RotatedNames.family(now.path()), RotatedNames.family(Checkpoint.Names.targetOf(listed)));
            // An archive may have been given the inode of a plain file that was deleted.
            return isRelated && Codec.ofFileName(now.path().toString()).equals(Codec.ofFileName(file));
        }
    }

    /**
     * Reads the entries by inode. Flume rewrites the file in place, so a crash can tear it; the entries before the tear
     * are kept.
     */
    static Map<Long, Entry> read(Path path) throws IOException {
        if (Files.notExists(path)) {
            return Map.of();
        }
        Map<Long, Entry> entries = new HashMap<>();
        try (JsonParser json = new JsonFactory().createParser(path.toFile())) {
            Map<String, String> fields = new HashMap<>();
            for (JsonToken token; (token = json.nextToken()) != null; ) {
                if (token.isScalarValue()) {
                    fields.put(json.currentName(), json.getText());
                } else if (token == JsonToken.END_OBJECT) {
                    Entry entry = new Entry(
                            Math.max(0, Long.parseLong(fields.getOrDefault("pos", ""))),
                            Path.of(fields.getOrDefault("file", "")).normalize().toString());
                    entries.put(Long.parseLong(fields.getOrDefault("inode", "")), entry);
                    fields.clear();
                }
            }
        } catch (JsonProcessingException | IllegalArgumentException e) {
            LOG.warn("{} is damaged after {} entries; the other files count as not listed", path, entries.size());
        }
        return entries;
    }

    /** Replaces the file atomically. */
    static void write(Path path, Map<Long, Entry> entries) throws IOException {
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            return; // People write /dev/null to have none, and a rename would replace that.
        }
        LocalFiles.createFolder(LocalFiles.parent(path));
        LocalFiles.replace(Files.exists(path) ? path.toRealPath() : path, out -> {
            try (JsonGenerator json =
                    new JsonFactory().createGenerator(out).disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)) {
                json.writeStartArray();
                for (Map.Entry<Long, Entry> entry : entries.entrySet()) {
                    json.writeStartObject();
                    json.writeNumberField("inode", entry.getKey());
                    json.writeNumberField("pos", entry.getValue().offset());
                    json.writeStringField("file", entry.getValue().file());
                    json.writeEndObject();
                }
                json.writeEndArray();
            }
        });
    }
}
