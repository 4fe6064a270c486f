package dev.millrace.cli;

import dev.millrace.agent.state.DeadLetterFile;
import dev.millrace.agent.state.WaitingLetters;
import dev.millrace.api.Numbers;
import dev.millrace.records.Table;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Lists and resends dead letters, whether or not the agent runs. */
@Command(name = "dead-letters", description = "Lists the events that could not be delivered, or sends them again.")
final class DeadLettersCommand {
    @Command(
            description =
                    "Shows each file of dead letters, with its count and first reason, and counts the reasons if they differ.")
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
        new WaitingLetters(options.stateFolder()).byComponent().forEach(DeadLettersCommand::printReasons);
        System.err.println(Numbers.count(files.size(), "file") + " of dead letters");
    }

    private static void printReasons(String component, WaitingLetters.Summary summary) {
        if (summary.reasons().size() > 1) {
            System.out.println("The reasons of " + component + ":");
            summary.reasons().entrySet().stream()
                    .sorted(Map.Entry.<String, Long>comparingByValue()
                            .reversed()
                            .thenComparing(Map.Entry.comparingByKey()))
                    .forEach(reason -> System.out.println(
                            "  " + Numbers.count(reason.getValue(), "event") + ": " + Table.safe(reason.getKey())));
        }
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
