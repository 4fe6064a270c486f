package dev.millrace.kafka.producer;

import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Lineage;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * What a sink stores in each transaction. The format is in {@code docs/formats.md}.
 *
 * @param sequence grows with each record of a sink, and is stored as the offset
 * @param commitId unique among all commits of all sinks
 * @param deliveries the one that changed longest ago is first
 */
record CommitRecord(long sequence, String commitId, List<Delivery> deliveries) {
    static final CommitRecord NONE = new CommitRecord(0, "", List.of());

    /** The default of the brokers' {@code offset.metadata.max.bytes}. */
    static final int MAX_PART = 4096;

    private static final String VERSION_1 = "millrace-commit/1 ";
    private static final Pattern HEADER = Pattern.compile(Pattern.quote(VERSION_1) + "([1-9]\\d{0,4}) ");
    private static final int MAX_PAYLOAD = MAX_PART - 32;

    /** Beyond this number, the lineages that changed longest ago are forgotten. */
    private static final int MAX_LINEAGES = 4096;

    /** Returns the record that follows this one. */
    CommitRecord next(String nextCommitId, List<Delivery> changes) {
        Map<Lineage, Delivery> all = new LinkedHashMap<>();
        deliveries.forEach(delivery -> all.put(delivery.lineage(), delivery));
        for (Delivery change : changes) {
            Delivery before = all.remove(change.lineage());
            all.put(change.lineage(), before == null ? change : before.merge(change));
        }
        return new CommitRecord(
                sequence + 1,
                nextCommitId,
                all.values().stream()
                        .skip(Math.max(0, all.size() - MAX_LINEAGES))
                        .toList());
    }

    /** Returns the texts to store, each of at most {@link #MAX_PART} bytes. */
    List<String> encode() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)))) {
            out.writeUTF(commitId);
            out.writeInt(deliveries.size());
            for (Delivery delivery : deliveries) {
                delivery.write(out);
            }
        }
        String text = Base64.getEncoder().encodeToString(bytes.toByteArray());
        String header = VERSION_1 + (text.length() + MAX_PAYLOAD - 1) / MAX_PAYLOAD + " ";
        List<String> parts = new ArrayList<>();
        for (int at = 0; at < text.length(); at += MAX_PAYLOAD) {
            parts.add(header + text.substring(at, Math.min(text.length(), at + MAX_PAYLOAD)));
        }
        return parts;
    }

    /** Returns how many parts a record has, given any of them. */
    static int partCount(String group, String part) throws IOException {
        return Integer.parseInt(header(group, part).group(1));
    }

    private static Matcher header(String group, String part) throws IOException {
        Matcher header = HEADER.matcher(part);
        if (!header.lookingAt()) {
            throw new IOException(
                    "the group " + group
                            + " holds an offset that a newer Millrace or another program has committed; delete the group to go on without it");
        }
        return header;
    }

    static CommitRecord decode(String group, long sequence, List<String> parts) throws IOException {
        StringBuilder text = new StringBuilder();
        for (String part : parts) {
            text.append(part, header(group, part).end(), part.length());
        }
        byte[] bytes = Base64.getMimeDecoder().decode(text.toString());
        try (DataInputStream in = new DataInputStream(new InflaterInputStream(new ByteArrayInputStream(bytes)))) {
            String commitId = in.readUTF();
            List<Delivery> deliveries = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                deliveries.add(Delivery.read(in));
            }
            return new CommitRecord(sequence, commitId, deliveries);
        }
    }
}
