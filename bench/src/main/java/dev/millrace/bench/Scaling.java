package dev.millrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Measures each kind of work at one and at ten times its size. */
record Scaling(Path scratch) {
    /** The lines of each file, partition or connection. */
    private static final int LINES_EACH = 1000;

    private interface Work {
        Cost at(int size, Path home, Output output) throws IOException, InterruptedException;
    }

    void run() throws IOException, InterruptedException {
        measure("events", 1_000_000, Scaling::events);
        measure("backlog", 1_000_000, Scaling::backlog);
        measure("tailed files", 1000, Scaling::files);
        measure("partitions", 100, Scaling::partitions);
        measure("connections", 100, Scaling::connections);
    }

    private void measure(String what, int size, Work work) throws IOException, InterruptedException {
        for (int scaled : List.of(size, 10 * size)) {
            Path home = Files.createTempDirectory(scratch, "run");
            System.out.printf(
                    Locale.ROOT,
                    "%,11d %-13s %s%n",
                    scaled,
                    what,
                    work.at(scaled, home, Output.local(home.resolve("out"))));
            Scratch.delete(home);
        }
    }

    private static Flow tailing(String channel, Path home, String folder) {
        return Flow.of(channel, folder).tailing(home.resolve("in.*log")).tuned(20_000_000);
    }

    private static Cost events(int lines, Path home, Output output) throws IOException, InterruptedException {
        LogLines.append(home.resolve("in.log"), 0, lines);
        return Race.drain(Tool.MILLRACE, home, tailing("memory", home, output.uri()), output, lines);
    }

    /** Fills a file channel while a file is in its sink's way, kills the agent, and measures the next one. */
    private static Cost backlog(int lines, Path home, Output output) throws IOException, InterruptedException {
        Path log = LogLines.append(home.resolve("in.log"), 0, lines);
        Path positions = home.resolve("positions.json");
        Flow flow = tailing("file", home, output.uri());
        Files.createFile(home.resolve("out"));
        try (Run agent = Run.agent(Tool.MILLRACE, home, flow)) {
            agent.until(
                    () -> Files.exists(positions) && Files.readString(positions).contains(":" + Files.size(log) + ","));
        }
        Files.delete(home.resolve("out"));
        Files.delete(log);
        return Race.drain(Tool.MILLRACE, home, flow, output, lines);
    }

    private static Cost files(int files, Path home, Output output) throws IOException, InterruptedException {
        for (int file = 0; file < files; file++) {
            LogLines.append(home.resolve("in." + file + ".log"), file * LINES_EACH, (file + 1) * LINES_EACH);
        }
        return Race.drain(Tool.MILLRACE, home, tailing("memory", home, output.uri()), output, files * LINES_EACH);
    }

    /** Each line goes to another partition than the one before it. */
    private static Cost partitions(int partitions, Path home, Output output) throws IOException, InterruptedException {
        LogLines.append(home.resolve("in.log"), 0, partitions * LINES_EACH);
        Flow flow = tailing("memory", home, output.uri() + "/%{p}")
                .source("interceptors = i")
                .with(
                        "sources.r.interceptors.i.",
                        "type = regex_extractor",
                        "regex = ([0-9]{" + (int) Math.log10(partitions) + "}) 203",
                        "serializers = s",
                        "serializers.s.name = p");
        return Race.drain(Tool.MILLRACE, home, flow, output, partitions * LINES_EACH);
    }

    /** All are open at once, and send ten lines each in turn. */
    private static Cost connections(int connections, Path home, Output output)
            throws IOException, InterruptedException {
        int port = Scratch.port();
        int lines = connections * LINES_EACH;
        List<Socket> sockets = new ArrayList<>();
        try (Run agent = Run.agent(
                Tool.MILLRACE,
                home,
                Flow.of("file", output.uri())
                        .source(
                                "type = netcat",
                                "bind = " + Scratch.LOOPBACK,
                                "port = " + port,
                                "ack-every-event = false"))) {
            agent.until(() -> connect(port, sockets));
            while (sockets.size() < connections) {
                sockets.add(new Socket(InetAddress.getLoopbackAddress(), port));
            }
            for (int turn = 0; turn * 10 < lines; turn++) {
                sockets.get(turn % connections)
                        .getOutputStream()
                        .write((String.join("\n", LogLines.lines(turn * 10, turn * 10 + 10)) + "\n").getBytes(UTF_8));
            }
            Cost cost = agent.until(() -> LogLines.haveArrived(output, lines));
            agent.stop();
            LogLines.check(output, lines);
            return cost;
        } finally {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }

    private static boolean connect(int port, List<Socket> sockets) throws IOException {
        try {
            return sockets.add(new Socket(InetAddress.getLoopbackAddress(), port));
        } catch (ConnectException notYet) {
            return false;
        }
    }
}
