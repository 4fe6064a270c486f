package dev.millrace.cli;

import dev.millrace.agent.state.DeadLetterFile;
import dev.millrace.api.Numbers;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Lists and resends dead letters, whether or not the agent runs. */
@Command(name = "dead-letters", description = "Lists the events that could not be delivered, or sends them again.")
final class DeadLettersCommand {
    @Command(description = "Shows each file of dead letters, with its count and first reason.")
    void list(@Mixin AgentOptions options) throws IOException, InterruptedException {
        List<DeadLetterFile> files =
                new ArrayList<>(DeadLetterFile.list(DeadLetterFile.folder(options.existingStateFolder())));
        files.addAll(DeadLetterFile.list(DeadLetterFile.resendFolder(options.stateFolder())));
        for (DeadLetterFile file : files) {
            AtomicLong count = new AtomicLong();
            StringBuilder firstReason = new StringBuilder();
            file.read((line, event, reason) -> {
                firstReason.append(count.getAndIncrement() == 0 ? reason : "");
                return true;
            });
            System.out.println(
                    file.path() + ": " + Numbers.count(count.get(), "event") + "; the first: " + firstReason);
        }
        System.err.println(Numbers.count(files.size(), "file") + " of dead letters");
    }

    @Command(description = "Has the agent send all dead letters again: now if it runs, else at its next start.")
    void resend(@Mixin AgentOptions options) throws IOException {
        List<DeadLetterFile> files = DeadLetterFile.list(DeadLetterFile.folder(options.existingStateFolder()));
        for (DeadLetterFile file : files) {
            file.requestResend(options.stateFolder(), Clock.systemUTC());
        }
        System.err.println(Numbers.count(files.size(), "file") + " of dead letters will be sent again");
    }
}
