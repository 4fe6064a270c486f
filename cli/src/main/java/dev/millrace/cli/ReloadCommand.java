package dev.millrace.cli;

import dev.millrace.agent.monitor.ControlSocket;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Has a running agent reload its config, and waits for the outcome. */
@Command(name = "reload", description = "Has a running agent read its config again, and says whether it took it.")
final class ReloadCommand implements Callable<Integer> {
    @Mixin
    AgentOptions options = new AgentOptions();

    @Override
    public Integer call() throws IOException {
        try (BufferedReader answer = ControlSocket.ask(options.runningStateFolder(), "reload")) {
            for (String line; (line = answer.readLine()) != null; ) {
                if (line.equals(ControlSocket.RELOADED)) {
                    System.out.println("The agent has reloaded its config");
                    return 0;
                }
                if (line.startsWith(ControlSocket.REFUSAL)) {
                    throw new IOException(
                            "the new config is not used: " + line.substring(ControlSocket.REFUSAL.length()));
                }
                System.err.println(line);
            }
        }
        throw new IOException("the agent stopped before it had reloaded; see its log");
    }
}
