package dev.millrace.records.guess;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Compression;
import dev.millrace.records.Compressions;
import dev.millrace.records.files.Archive;
import dev.millrace.records.files.Glob;
import dev.millrace.records.xlsx.Spreadsheets;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Finds the decoders of an input by the first bytes of each layer. */
final class DecoderGuess {
    private static final int MAX_DECODERS = 4;

    /** The members that describe a data set, and are no part of it. */
    private static final Pattern DOCUMENT = Pattern.compile(
            "(?i)(read[ _-]?me|licen[cs]e|notice|copying|changelog|(md5|sha\\d+)sums)(\\.(txt|md|rst))?|.*\\.(md|pdf|docx?|html?|png|jpe?g|md5|sha\\d+)");

    private static final int MAX_EXCLUDED = 20;

    private DecoderGuess() {}

    /** Adds the entries of {@code decoders} to a list, and returns the sample as they decode it. */
    static Sample of(Settings input, Sample stored, List<Map<String, Object>> entries, List<String> notes)
            throws IOException {
        Sample sample = stored;
        while (entries.size() < MAX_DECODERS) {
            byte[] head = sample.head().bytes();
            Optional<String> type = Compressions.detect(head)
                    .map(Codec::toString)
                    .or(() -> Archive.detect(head)
                            .filter(any -> !Spreadsheets.isSpreadsheet(head))
                            .map(ComponentType::name));
            if (type.isEmpty()) {
                break;
            }
            Map<String, Object> entry = new LinkedHashMap<>(Map.of(Settings.TYPE.key(), type.get()));
            Settings decoder = input.ofType(type.get());
            List<String> documents = Compressions.detect(head).isEmpty() ? documents(with(sample, decoder)) : List.of();
            if (!documents.isEmpty()) {
                entry.put(
                        Archive.EXCLUDE.key(),
                        documents.stream().map(Glob::quote).toList());
                notes.add("These members seem to hold no rows, and are excluded: " + String.join(", ", documents));
            }
            sample = with(sample, decoder.withValues(entry));
            entries.add(entry);
        }
        return sample;
    }

    private static Sample with(Sample sample, Settings decoder) {
        return new Sample(sample.files(), sample.decoders().then(decoder.create(Compression.class)), sample.budget());
    }

    /** Returns the names of the documents among the members, unless there are no other members. */
    private static List<String> documents(Sample members) throws IOException {
        Set<String> names = new TreeSet<>();
        byte[] buffer = new byte[64 << 10];
        members.scan((in, name, quota) -> {
            names.add(name.substring(name.lastIndexOf('/') + 1));
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                quota.use(count);
            }
        });
        List<String> documents =
                names.stream().filter(DOCUMENT.asMatchPredicate()).toList();
        return documents.size() < names.size() && documents.size() <= MAX_EXCLUDED ? documents : List.of();
    }
}
