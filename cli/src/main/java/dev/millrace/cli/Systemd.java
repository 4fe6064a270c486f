package dev.millrace.cli;

import java.io.IOException;

/** Tells systemd how a service is doing. Java has no datagram sockets of the Unix kind, so this uses systemd's own tool. */
final class Systemd {
    private Systemd() {}

    static void notify(String state) throws IOException, InterruptedException {
        if (System.getenv("NOTIFY_SOCKET") != null) {
            new ProcessBuilder("systemd-notify", state).inheritIO().start().waitFor();
        }
    }
}
