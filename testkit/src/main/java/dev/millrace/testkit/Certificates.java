package dev.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;

/** A self-signed certificate. Its file serves as the server's key store and as the client's trust store. */
public record Certificates(Path file) {
    public static final String PASSWORD = "s3cret-store";

    /** Creates a certificate for a subject such as {@code ip:127.0.0.1} or {@code dns:example.org}. */
    public static Certificates of(String subject, Path folder) throws IOException, InterruptedException {
        Path file = folder.resolve(Scratch.name() + ".p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=" + subject,
                        "-keystore",
                        file.toString(),
                        "-storepass",
                        PASSWORD)
                .redirectErrorStream(true)
                .start();
        String printed = new String(keytool.getInputStream().readAllBytes(), UTF_8);
        assertThat(keytool.waitFor()).as(printed).isZero();
        return new Certificates(file);
    }

    public static Certificates forLoopback(Path folder) throws IOException, InterruptedException {
        return of("ip:" + Scratch.LOOPBACK, folder);
    }

    /** The settings of a source that shows this certificate. */
    public String[] serving() {
        return new String[] {"ssl=true", "keystore=" + file, "keystore-password=" + PASSWORD};
    }

    /** The settings of a sink that trusts this certificate. */
    public String[] trusting() {
        return new String[] {"ssl=true", "truststore=" + file, "truststore-password=" + PASSWORD};
    }
}
