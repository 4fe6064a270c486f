package dev.millrace.storage;

import java.util.List;
import java.util.stream.Stream;

/**
 * All that is needed to complete an upload.
 *
 * @param id the store's name for the upload
 * @param token tells the completed file from any other at its path
 * @param parts the tag of each part, if the store needs them
 */
public record PendingUpload(String path, String id, String token, long length, List<String> parts) {
    /** Returns the fields as texts, for a commit record. */
    public List<String> texts() {
        return Stream.concat(Stream.of(path, id, token, Long.toString(length)), parts.stream())
                .toList();
    }

    public static PendingUpload of(List<String> texts) {
        return new PendingUpload(
                texts.get(0),
                texts.get(1),
                texts.get(2),
                Long.parseLong(texts.get(3)),
                List.copyOf(texts.subList(4, texts.size())));
    }
}
