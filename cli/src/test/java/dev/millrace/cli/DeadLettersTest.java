package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.agent.Agent;
import dev.millrace.agent.state.DeadLetterFile;
import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class DeadLettersTest extends InProcessAgents {
    private Conf netcat(int port, int maxLength) throws IOException {
        return new Conf()
                .source(
                        "r1",
                        "netcat",
                        "c1",
                        "bind=127.0.0.1",
                        "port=" + port,
                        "max-line-length=" + maxLength,
                        "interceptors=i1",
                        "interceptors.i1.type=static")
                .channel("c1", "memory")
                .files("k1", output("out"), "c1", "serializer=header_and_text");
    }

    private int millrace(String action) {
        return Millrace.run(
                "dead-letters",
                action,
                "-n",
                "a1",
                "-f",
                folder.resolve("agent.conf").toString(),
                "--state-dir",
                folder.resolve("state").toString());
    }

    @Test
    void aRunningAgentSendsThemAgainThroughTheInterceptorsByteForByte() throws Exception {
        int port = Scratch.port();
        byte[] line = "café latte\n".getBytes(ISO_8859_1);
        try (Agent agent = start(netcat(port, 5))) {
            await().ignoreException(ConnectException.class).untilAsserted(() -> {
                try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                    socket.getOutputStream().write(line);
                }
            });
            awaitCount(agent, "SOURCE.r1.DeadLetterCount", 1);
            assertThat(millrace("list")).isZero();
            assertThat(millrace("resend")).isZero();
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 1);
            await().until(() -> LocalFiles.list(DeadLetterFile.resendFolder(folder.resolve("state")))
                    .isEmpty());
        }

        assertThat(folder.resolve("out").resolve(output("out").names().get(0)))
                .usingCharset(ISO_8859_1)
                .hasContent("{key=value} café latte\n");
    }

    @Test
    void aBrokenLineIsNamedAndMendingItRepeatsNothing() throws Exception {
        Path file = Files.createDirectories(DeadLetterFile.resendFolder(folder.resolve("state")))
                .resolve("1-sink.k1.jsonl");
        String good = "{\"version\":1,\"headers\":{\"body\":\"h\"},\"body\":\"one\"}\n";
        Files.writeString(file, good + "{\"version\":1,\"bo\n");
        assertThatThrownBy(() -> new DeadLetterFile(file, "sink.k1").read((line, event, reason) -> true))
                .hasMessageStartingWith(file + ":2: mend or delete");
        try (Agent agent = start(netcat(Scratch.port(), 5))) {
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 1);
        }
        Files.writeString(file, good + good.replace("one", "two"));
        try (Agent agent = start(netcat(Scratch.port(), 5))) {
            await().until(() -> Files.notExists(file));
        }

        assertThat(output("out").finishedLines()).containsExactly("{body=h} one", "{body=h} two");
    }
}
