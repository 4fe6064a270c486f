package dev.millrace.bulk.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Failures;
import dev.millrace.api.UnreachableException;
import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Problems;
import dev.millrace.api.load.Data;
import dev.millrace.api.page.BadDataException;
import dev.millrace.records.json.Json;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * What a {@link ClusterWorker} sends back for one request. Its first byte is 1 if the request should be attempted again. Then,
 * compressed, come a line of JSON and the task's rejected rows.
 *
 * @param value a task's result or a survey's answer
 * @param failure is empty if the request has succeeded
 */
record WorkerReply(Data value, Counts counts, List<Problems.Problem> warnings, Optional<Failure> failure) {
    /** A reply is held in memory, so it may have this many bytes. */
    private static final int MAX_BYTES = 128 << 20;

    private static final int PIECE = 1 << 20;

    /** The kinds of failure that lead to different exit statuses. */
    enum Kind {
        CONFIG,
        DATA,
        UNREACHABLE,
        OTHER
    }

    /** Why a request has failed. The origin matters only for an error in the config. */
    record Failure(Kind kind, Origin origin, String message) {
        static Failure of(Throwable thrown) {
            for (Throwable cause : Failures.causes(thrown).toList()) {
                if (cause instanceof ConfigException config) {
                    Problems.Problem first = config.errors().get(0);
                    return new Failure(Kind.CONFIG, first.origin(), first.message());
                }
                if (cause instanceof BadDataException || cause instanceof UnreachableException) {
                    return new Failure(
                            cause instanceof BadDataException ? Kind.DATA : Kind.UNREACHABLE,
                            Origin.GENERATED,
                            Failures.describe(thrown));
                }
            }
            return new Failure(Kind.OTHER, Origin.GENERATED, Failures.describe(thrown));
        }

        void rethrow() throws IOException {
            switch (kind) {
                case CONFIG -> throw new ConfigException(origin, message);
                case DATA -> throw new BadDataException(message);
                case UNREACHABLE -> throw new UnreachableException(message, null);
                case OTHER -> throw new IOException("on an executor: " + message);
            }
        }
    }

    /** Takes the rejected rows of a reply. */
    interface RejectReader {
        void read(InputStream rows) throws IOException;
    }

    byte[] encode(Optional<Path> rejects) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(
                failure.filter(why -> why.kind() == Kind.UNREACHABLE || why.kind() == Kind.OTHER)
                                .isPresent()
                        ? 1
                        : 0);
        try (OutputStream out = new GZIPOutputStream(bytes);
                InputStream rows =
                        rejects.isPresent() ? Files.newInputStream(rejects.get()) : InputStream.nullInputStream()) {
            out.write((Json.text(toData().values()) + "\n").getBytes(UTF_8));
            for (byte[] piece = rows.readNBytes(PIECE); piece.length > 0; piece = rows.readNBytes(PIECE)) {
                out.write(piece);
                if (bytes.size() > MAX_BYTES) {
                    throw new BadDataException("one task has rejected " + counts.rejected()
                            + " rows, which is more than a cluster can send back; mend the config, or lower task_size");
                }
            }
        }
        return bytes.toByteArray();
    }

    private Data toData() {
        return Data.NONE
                .with("value", value)
                .with("read", counts.read())
                .with("written", counts.written())
                .with("rejected", counts.rejected())
                .with(
                        "warnings",
                        warnings.stream()
                                .map(warning -> located(warning.origin(), warning.message())
                                        .values())
                                .toList())
                .with(
                        "failure",
                        failure.map(why -> located(why.origin(), why.message())
                                        .with("kind", why.kind().name()))
                                .orElse(null));
    }

    private static Data located(Origin origin, String message) {
        return Data.NONE.with("file", origin.file()).with("line", origin.line()).with("message", message);
    }

    private static Origin originOf(Data located) {
        return new Origin(located.text("file"), (int) located.number("line"));
    }

    static WorkerReply decode(byte[] bytes, RejectReader rejects) throws IOException {
        try (InputStream in =
                new BufferedInputStream(new GZIPInputStream(new ByteArrayInputStream(bytes, 1, bytes.length - 1)))) {
            ByteArrayOutputStream line = new ByteArrayOutputStream();
            for (int next; (next = in.read()) != '\n' && next >= 0; ) {
                line.write(next);
            }
            Data data = Data.of(Json.parse(line.toString(UTF_8)));
            if (data.number("rejected") > 0) {
                rejects.read(in);
            }
            return new WorkerReply(
                    data.data("value"),
                    new Counts(data.number("read"), data.number("written"), data.number("rejected")),
                    data.list("warnings").stream()
                            .map(warning -> new Problems.Problem(false, originOf(warning), warning.text("message")))
                            .toList(),
                    Optional.of(data.data("failure"))
                            .filter(why -> !why.isEmpty())
                            .map(why ->
                                    new Failure(Kind.valueOf(why.text("kind")), originOf(why), why.text("message"))));
        }
    }
}
