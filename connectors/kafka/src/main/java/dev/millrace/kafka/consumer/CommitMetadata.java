package dev.millrace.kafka.consumer;

import dev.millrace.api.takeover.Gap;
import dev.millrace.api.takeover.Predecessor;
import dev.millrace.storage.Binary;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Claim} as the metadata of an offset commit. Most of it is compressed, so that what its owners have in common
 * is stored once.
 *
 * @param text the encoded claim
 * @param isWhole whether the text holds all that an heir needs
 */
record CommitMetadata(String text, boolean isWhole) {
    /** The default of the brokers' {@code offset.metadata.max.bytes}. */
    static final int DEFAULT_LIMIT = 4096;

    private static final String VERSION = "millrace/2";

    /** The most characters that the version and the offset take. */
    private static final int PREFIX_LENGTH = (VERSION + " " + Long.MAX_VALUE + " ").length();

    /** Encodes a claim. To stay within the limit, it leaves out what is needed least, as far as that is possible. */
    static CommitMetadata of(Claim claim, int limit) {
        Predecessor owner = claim.owners().owner();
        List<Predecessor> predecessors = new ArrayList<>(claim.owners().predecessors());
        List<Gap> gaps = new ArrayList<>(claim.gaps());
        Map<String, Long> ahead = claim.ahead();
        boolean isWhole = true;
        while (true) {
            String text = encode(claim, owner, predecessors, ahead, gaps);
            if (PREFIX_LENGTH + text.length() <= limit) {
                return new CommitMetadata(text, isWhole);
            } else if (gaps.size() > 1) {
                gaps.remove(0);
            } else if (predecessors.size() > 2) {
                // Those in the middle never finished a takeover, or the earlier ones would have been dropped.
                predecessors.remove(predecessors.size() / 2);
            } else if (isWhole) {
                isWhole = false;
                owner = withoutLocations(owner);
                predecessors.replaceAll(CommitMetadata::withoutLocations);
            } else if (!ahead.isEmpty()) {
                ahead = Map.of();
            } else {
                return new CommitMetadata(text, false);
            }
        }
    }

    private static Predecessor withoutLocations(Predecessor agent) {
        return new Predecessor(agent.agentId(), Map.of());
    }

    /** Returns the metadata for a commit. It repeats the offset, which reveals a tool that changes only the offset. */
    String forOffset(long offset) {
        return VERSION + " " + offset + " " + text;
    }

    private static String encode(
            Claim claim, Predecessor owner, List<Predecessor> predecessors, Map<String, Long> ahead, List<Gap> gaps) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)))) {
            out.writeLong(claim.begin());
            writeAgent(out, owner);
            Binary.writeList(out, predecessors, CommitMetadata::writeAgent);
            out.writeBoolean(claim.owners().clean());
            out.writeBoolean(claim.owners().released());
            Binary.writeMap(out, ahead, DataOutput::writeLong);
            Binary.writeList(out, gaps, (to, gap) -> {
                to.writeLong(gap.from());
                to.writeLong(gap.to());
                Binary.writeText(to, gap.cause());
            });
            Binary.writeList(out, claim.reservations(), (to, reservation) -> {
                to.writeLong(reservation.epoch());
                to.writeLong(reservation.limit());
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return String.join(
                " ",
                claim.stream().format(),
                claim.topic().cluster(),
                claim.topic().topic(),
                Base64.getEncoder().encodeToString(bytes.toByteArray()));
    }

    private static void writeAgent(DataOutput out, Predecessor agent) throws IOException {
        Binary.writeText(out, agent.agentId());
        Binary.writeMap(out, agent.locations(), (to, all) -> Binary.writeList(to, all, Binary::writeText));
    }

    /**
     * Returns the claim in a commit, or nothing if there is no commit or another program made it. Version 1 holds only
     * the stream's id.
     */
    static Optional<Claim> parse(@Nullable OffsetAndMetadata commit) {
        if (commit == null) {
            return Optional.empty();
        }
        String[] fields = commit.metadata().split(" ", -1);
        if (fields.length == 6 && fields[0].equals(VERSION) && fields[1].equals(Long.toString(commit.offset()))) {
            return StreamId.parse(fields[2])
                    .flatMap(stream -> decode(stream, new TopicIdentity(fields[3], fields[4]), fields[5]));
        }
        return StreamId.parse(commit.metadata())
                .map(stream ->
                        Claim.first(stream, TopicIdentity.UNKNOWN, Long.MAX_VALUE, Owners.first(stream.agentId())));
    }

    private static Optional<Claim> decode(StreamId stream, TopicIdentity topic, String base64) {
        try (InputStream inflated = new InflaterInputStream(
                new ByteArrayInputStream(Base64.getDecoder().decode(base64)))) {
            // Reading to the end verifies the checksum before any length is trusted.
            DataInput in = new DataInputStream(new ByteArrayInputStream(inflated.readAllBytes()));
            return Optional.of(new Claim(
                    stream,
                    topic,
                    in.readLong(),
                    new Owners(
                            readAgent(in),
                            Binary.readList(in, CommitMetadata::readAgent),
                            in.readBoolean(),
                            in.readBoolean()),
                    Binary.readMap(in, DataInput::readLong),
                    Binary.readList(in, from -> new Gap(from.readLong(), from.readLong(), Binary.readText(from))),
                    Binary.readList(in, from -> new Claim.Reservation(from.readLong(), from.readLong()))));
        } catch (IOException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static Predecessor readAgent(DataInput in) throws IOException {
        return new Predecessor(
                Binary.readText(in), Binary.readMap(in, from -> Binary.readList(from, Binary::readText)));
    }
}
