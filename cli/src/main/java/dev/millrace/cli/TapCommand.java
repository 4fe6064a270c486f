package dev.millrace.cli;

import dev.millrace.agent.monitor.ControlSocket;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Shows live events. */
@Command(
        name = "tap",
        description = "Prints a sample of the events that pass a component of a running agent, as JSON Lines.")
final class TapCommand implements Callable<Integer> {
    @Parameters(paramLabel = "COMPONENT", description = "A source, channel or sink.")
    String component = "";

    @Mixin
    AgentOptions options = new AgentOptions();

    @Option(names = "--limit", paramLabel = "N", description = "End after this many events.")
    long limit = Long.MAX_VALUE;

    @Override
    public Integer call() throws IOException {
        try (BufferedReader events = ControlSocket.ask(options.runningStateFolder(), "tap " + component)) {
            for (String line; limit > 0 && !System.out.checkError() && (line = events.readLine()) != null; ) {
                if (line.startsWith(ControlSocket.REFUSAL)) {
                    throw new IOException(line.substring(ControlSocket.REFUSAL.length()));
                }
                if (!line.isEmpty()) {
                    System.out.println(line);
                    limit--;
                }
            }
        }
        return 0;
    }
}
