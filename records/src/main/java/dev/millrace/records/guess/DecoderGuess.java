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
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Finds the decoders of an input by the first bytes of each layer, and takes those that plugins find. */
final class DecoderGuess {
    private static final int MAX_DECODERS = 4;

    /** The members that describe a data set, and are no part of it. */
    private static final Pattern DOCUMENT = Pattern.compile(
            "(?i)(read[ _-]?me|licen[cs]e|notice|copying|changelog|(md5|sha\\d+)sums)(\\.(txt|md|rst))?|.*\\.(md|pdf|docx?|html?|png|jpe?g|md5|sha\\d+)");

    private static final int MAX_EXCLUDED = 20;

    private final Settings input;
    private final List<String> notes;
    private final List<Map<String, ?>> entries = new ArrayList<>();
    private Sample sample;

    DecoderGuess(Settings input, Sample stored, List<String> notes) {
        this.input = input;
        this.sample = stored;
        this.notes = notes;
    }

    /** Returns the sample as the decoders that are known so far decode it. */
    Sample sample() {
        return sample;
    }

    /** Returns a new map with the option {@code decoders}, if any were found. */
    Map<String, Object> options() {
        return new LinkedHashMap<>(entries.isEmpty() ? Map.of() : Map.of(Compressions.DECODERS.key(), entries));
    }

    /**
     * Adds the {@code decoders} that a plugin has found in the sample, and returns whether any was new. A plugin that
     * goes by the config, such as by a file's name, gives the same answer for the decoded sample.
     */
    boolean addAll(Object found) {
        int before = entries.size();
        for (Settings decoder :
                input.withValues(Map.of(Compressions.DECODERS.key(), found)).items(Compressions.DECODERS)) {
            if (isOpen() && !entries.contains(decoder.node().plain())) {
                sample = with(sample, decoder);
                entries.add(decoder.node().plain());
            }
        }
        return entries.size() > before;
    }

    /** Whether another decoder may be added. A config that lists its decoders has them all. */
    private boolean isOpen() {
        return !input.isSet(Compressions.DECODERS) && entries.size() < MAX_DECODERS;
    }

    /** Adds the built-in decoders that the sample needs next. */
    void detect() throws IOException {
        while (isOpen()) {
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
