package dev.millrace.cli;

import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.sources.lines.LineBuffer;
import dev.millrace.sources.lines.LineEnds;
import dev.millrace.sources.lines.Lines;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Flume's {@code avro-client}. */
@Command(name = "avro-client", description = "Sends the lines of a file, a folder or standard input to an avro source.")
final class AvroClientCommand implements Callable<Integer> {
    private static final int CHUNK = 256 << 10;

    @Option(
            names = {"-H", "--host", "-host"},
            paramLabel = "HOST",
            description = "The avro source's name or address.")
    @Nullable
    String host;

    @Option(
            names = {"-p", "--port", "-port"},
            paramLabel = "PORT",
            description = "Its port.")
    @Nullable
    String port;

    @Option(
            names = {"-P", "--rpcProps", "-rpcProps"},
            paramLabel = "FILE",
            description = "The properties of Flume's RPC client, in place of a host and a port.")
    @Nullable
    Path rpcProperties;

    @Option(
            names = {"-F", "--filename", "-filename"},
            paramLabel = "FILE",
            description = "Send this file.")
    @Nullable
    Path file;

    @Option(
            names = {"--dirname", "-dirname"},
            paramLabel = "DIR",
            description = "Send the files of this folder, and add .COMPLETED to their names.")
    @Nullable
    Path folder;

    @Option(
            names = {"-R", "--headerFile", "-headerFile"},
            paramLabel = "FILE",
            description = "Give each event the headers in this properties file.")
    @Nullable
    Path headerFile;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (file != null && folder != null) {
            throw new IOException("give either --filename or --dirname");
        }
        if (file != null && Files.isDirectory(file)) {
            throw new IOException(file + " is a folder; send it with --dirname");
        }
        Problems problems = new Problems();
        Registry registry = Registry.load();
        Map<String, HeaderValues> headers = new LinkedHashMap<>();
        if (headerFile != null) {
            ConfigLoader.properties(headerFile, problems)
                    .members()
                    .forEach((name, value) -> headers.put(name, HeaderValues.of(String.valueOf(value.plain()))));
        }
        Settings settings = Settings.flat(receivers(problems), registry, problems);
        if (problems.hasErrors()) {
            throw problems.toException();
        }
        try (AvroSender sender = new AvroSender(settings, headers)) {
            problems.all().forEach(System.err::println);
            if (folder != null) {
                new FolderSender(sender).send(folder, registry);
            } else {
                try (InputStream in = file == null ? System.in : Files.newInputStream(file)) {
                    sendLines(in, file == null ? "standard input" : file.toString(), sender);
                }
            }
        }
        return 0;
    }

    private Node.Mapping receivers(Problems problems) throws IOException {
        if (rpcProperties != null) {
            return ConfigLoader.properties(rpcProperties, problems);
        }
        if (host == null || port == null) {
            throw new IOException("name the avro source with --host and --port, or with --rpcProps");
        }
        return Node.of(Map.of("hosts", "h1", "hosts.h1", host + ":" + port), Origin.of("--host and --port"));
    }

    /** Sends each line as soon as it has been read, since the input may be a pipe that stays open. */
    private static void sendLines(InputStream in, String name, AvroSender sender) throws IOException {
        LineBuffer buffer = new LineBuffer(Lines.MAX_LENGTH, Clock.systemUTC(), new LineBuffer.Receiver() {
            @Override
            public void lines(Batch batch) throws IOException {
                sender.send(batch);
            }

            @Override
            public void overlong(Batch piece, boolean isFirst) throws IOException {
                throw new IOException("line " + (sender.sent() + 1) + " of " + name + " has more than "
                        + Lines.MAX_LENGTH + " bytes; only the lines before it were sent");
            }
        });
        byte[] chunk = new byte[CHUNK];
        int length = Math.max(0, in.read(chunk));
        if (length > 1 && Set.of(0xfffe, 0xfeff).contains(ByteBuffer.wrap(chunk).getShort() & 0xffff)) {
            throw new IOException(name + " is UTF-16; convert it to UTF-8, for example with iconv");
        }
        int mark = Lines.byteOrderMark(chunk, length);
        byte[] first = Arrays.copyOfRange(chunk, mark, length);
        LineEnds lineEnds = new LineEnds();
        buffer.add(first, lineEnds.unify(first, first.length));
        while (length > 0 && (length = in.read(chunk)) > 0) {
            buffer.add(chunk, lineEnds.unify(chunk, length));
        }
        buffer.end();
    }
}
