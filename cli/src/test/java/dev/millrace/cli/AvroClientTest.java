package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.agent.Agent;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class AvroClientTest extends InProcessAgents {
    private final int port = Scratch.port();

    private Agent receiver(String... channel) throws Exception {
        Agent agent = start(new Conf()
                .source("r1", "avro", "c1", "bind=127.0.0.1", "port=" + port)
                .channel("c1", "memory", channel)
                .files("k1", output("out"), "c1", "serializer=header_and_text", "hdfs.batchSize=5"));
        await().ignoreExceptions().untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
        return agent;
    }

    private String file(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text).toString();
    }

    private static void run(String... arguments) throws Exception {
        CommandLine.populateCommand(new AvroClientCommand(), arguments).call();
    }

    @Test
    void sendsAFileWithAByteOrderMarkAndAnyLineEnds() throws Exception {
        try (Agent agent = receiver()) {
            assertThat(Millrace.run(
                            "avro-client",
                            "-H",
                            "127.0.0.1",
                            "-p",
                            "" + port,
                            "-F",
                            file("in", "\ufeffa\r\n\ré"),
                            "-R",
                            file("headers", "dc = 서울\n")))
                    .isZero();
        }
        assertThat(output("out").finishedLines()).containsExactly("{dc=서울} a", "{dc=서울} ", "{dc=서울} é");
    }

    @Test
    void failsOverAndFitsASmallChannel() throws Exception {
        String properties = file(
                "rpc",
                "client.type=default_failover\nhosts=h1 h2\nhosts.h1=127.0.0.1:" + Scratch.port()
                        + "\nhosts.h2=127.0.0.1:" + port);
        try (Agent agent = receiver("capacity=10", "transactionCapacity=5", "keep-alive=1")) {
            run("-P", properties, "-F", file("in", String.join("\n", Events.numbers(0, 50))));
        }
        assertThat(output("out").finishedLines())
                .isEqualTo(Events.numbers(0, 50).stream().map(n -> "{} " + n).toList());
    }

    @Test
    void renamesTheFilesOfAFolderOnlyOnceTheyAreSent() throws Exception {
        file("spool/a", "1\n2");
        file("spool/b", "3\n");
        String[] arguments = {
            "-H",
            "127.0.0.1",
            "-p",
            "" + port,
            "--dirname",
            folder.resolve("spool").toString()
        };
        assertThatThrownBy(() -> run(arguments))
                .hasMessage("stopped after 0 events")
                .cause()
                .hasMessageContaining("cannot connect");
        assertThat(folder.resolve("spool").toFile().list()).containsExactlyInAnyOrder("a", "b");
        try (Agent agent = receiver()) {
            run(arguments);
            run(arguments);
        }
        assertThat(output("out").finishedLines()).containsExactlyInAnyOrder("{} 1", "{} 2", "{} 3");
        assertThat(folder.resolve("spool").toFile().list()).containsExactlyInAnyOrder("a.COMPLETED", "b.COMPLETED");
    }

    @Test
    void namesWhatIsWrongBeforeItSendsAnything() throws Exception {
        String wide = Files.writeString(folder.resolve("wide"), "a\n", StandardCharsets.UTF_16)
                .toString();
        assertThatThrownBy(() -> run("-H", "127.0.0.1", "-p", "" + port, "-F", wide))
                .hasMessageContaining("is UTF-16");
        assertThatThrownBy(() -> run("-H", "127.0.0.1")).hasMessageContaining("--port");
        assertThatThrownBy(() -> run("-P", file("rpc", "hosts=h1\nhosts.h1=127.0.0.1")))
                .hasMessageContainingAll("rpc:2", "HOST:PORT");
    }
}
