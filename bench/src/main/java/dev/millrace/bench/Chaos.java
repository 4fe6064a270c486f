package dev.millrace.bench;

import dev.millrace.api.Deadline;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SteadyLoad;
import dev.millrace.testkit.Tally;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * Three agents of one group read a steady load under random faults. Each fans out into text and Parquet, through
 * both kinds of channel, and each output must end up with every event once.
 */
final class Chaos {
    private static final String TOPIC = "chaos";
    private static final int MEMBERS = 3;
    private static final List<String> OUTPUTS = List.of("text-memory", "text-file", "parquet-memory", "parquet-file");

    /** Each output may keep 32 finished logs, and a few of agents that were lost before they had a partition. */
    private static final int MAX_RECORDS = OUTPUTS.size() * 48;

    /** A shorter run may provoke no fence or no skip by chance, and does not fail for that. */
    private static final int CONCLUSIVE_FAULTS = 20;

    private final Path logs = Tool.ROOT.resolve("bench/target/chaos");
    private final List<Member> members = new ArrayList<>();
    private final Path scratch;
    private final KafkaBroker kafka;
    private final Destination destination;
    private final List<String> outputs;
    private boolean passed = true;

    private Chaos(Path scratch, KafkaBroker kafka, String destinationName) throws IOException {
        this.scratch = scratch;
        this.kafka = kafka;
        destination = Destination.named(destinationName, scratch);
        outputs = OUTPUTS.stream()
                .filter(name -> destination.takesText() || !name.startsWith("text"))
                .toList();
    }

    /** Returns whether everything was exact. */
    static boolean run(Path scratch, List<String> words) throws Exception {
        Map<String, String> options = new HashMap<>(
                Map.of("--faults", "200", "--seed", "1", "--protocol", "classic", "--destination", "hdfs"));
        for (int i = 0; i < words.size(); i += 2) {
            String valid = Map.of("--protocol", "classic|consumer", "--destination", "hdfs|s3|iceberg")
                    .getOrDefault(words.get(i), "\\d{1,9}");
            if (i + 1 == words.size()
                    || !words.get(i + 1).matches(valid)
                    || options.put(words.get(i), words.get(i + 1)) == null) {
                throw new IOException(
                        "usage: chaos [--faults N] [--seed S] [--protocol classic|consumer] [--destination hdfs|s3|iceberg]");
            }
        }
        try (KafkaBroker kafka = new KafkaBroker(
                Files.createDirectory(scratch.resolve("kafka")), Scratch.port(), KafkaBroker.SHORT_SESSIONS)) {
            Chaos chaos = new Chaos(scratch, kafka, options.getOrDefault("--destination", ""));
            try {
                chaos.run(
                        Integer.parseInt(options.getOrDefault("--faults", "")),
                        Long.parseLong(options.getOrDefault("--seed", "")),
                        options.getOrDefault("--protocol", ""));
            } finally {
                for (Member member : chaos.members) {
                    member.kill();
                }
                System.out.println("The agents' logs are in " + chaos.logs);
            }
            return chaos.passed;
        }
    }

    private void run(int count, long seed, String protocol) throws Exception {
        Scratch.delete(Files.createDirectories(logs));
        Files.createDirectories(logs);
        kafka.createTopic(TOPIC, SteadyLoad.PARTITIONS);
        Flow flow = flow(protocol);
        for (int place = 1; place <= MEMBERS; place++) {
            members.add(new Member("agent" + place, scratch, logs, flow, outputs.size(), destination.javaOptions()));
        }
        Faults faults = new Faults(members, kafka, destination, new Random(seed));
        SteadyLoad load = new SteadyLoad(kafka.address(), TOPIC);
        try (load) {
            faults.inject(count, patience -> awaitDelivery(load.sent(), patience));
        }
        int events = load.sent();
        for (Member member : members) {
            member.awaitStart();
        }
        Faults.expect(patience -> awaitDelivery(events, patience));
        // The files of an agent that was lost after a clean handover are finished only once it has been quiet a while.
        Deadline cleanUp = Deadline.in(Duration.ofMinutes(1));
        while (!destination.unfinished().isEmpty() && !cleanUp.hasPassed()) {
            Thread.sleep(500);
        }
        for (Member member : members) {
            member.terminate();
        }
        System.out.println("\n" + events + " events were sent.");
        reportFaults(faults, count >= CONCLUSIVE_FAULTS);
        for (String name : outputs) {
            Tally tally = Tally.of(destination.read(name), events, scratch.resolve(name));
            report(tally.isExact(), "%-15s %s", name, tally);
        }
        reportFiles();
        reportAudit(flow, events);
        System.out.println(passed ? "PASSED" : "FAILED");
    }

    private Flow flow(String protocol) throws IOException {
        Path records = Files.writeString(scratch.resolve("records.yml"), SteadyLoad.RECORDS);
        String all = String.join(" ", outputs);
        Flow flow = new Flow(List.of("sources = r", "channels = " + all, "sinks = " + all))
                .reading(kafka.address(), TOPIC, TOPIC)
                .source("channels = " + all, "kafka.consumer.group.protocol = " + protocol);
        if (protocol.equals("classic")) {
            flow = flow.source(
                    "kafka.consumer.session.timeout.ms = " + Member.SESSION.toMillis(),
                    "kafka.consumer.heartbeat.interval.ms = 500");
        }
        for (String name : outputs) {
            boolean isText = name.startsWith("text");
            flow = flow.with("channels." + name + ".", "type = " + name.replaceFirst(".*-", ""), "capacity = 100000")
                    .with(
                            "sinks." + name + ".",
                            Components.with(destination.sink(name, isText, records), "channel = " + name));
        }
        return flow;
    }

    /** Waits until the group's offset in each partition has passed its share of some events. */
    private boolean awaitDelivery(int events, Duration patience) throws InterruptedException {
        for (Deadline end = Deadline.in(patience); !end.hasPassed(); Thread.sleep(200)) {
            try {
                Collection<OffsetAndMetadata> offsets = kafka.admin()
                        .listConsumerGroupOffsets(TOPIC)
                        .partitionsToOffsetAndMetadata()
                        .get()
                        .values();
                if (offsets.size() == SteadyLoad.PARTITIONS
                        && offsets.stream().allMatch(at -> at.offset() >= events / SteadyLoad.PARTITIONS)) {
                    return true;
                }
            } catch (ExecutionException e) {
                System.out.println("The broker has not given the group's offsets: " + e.getMessage());
            }
        }
        return false;
    }

    private void reportFaults(Faults faults, boolean conclusive) {
        Member.Evidence seen =
                members.stream().map(Member::evidence).reduce(Member.Evidence.NONE, Member.Evidence::plus);
        report(!conclusive || faults.wereTimely(), "%s", faults);
        report(
                !conclusive || (seen.takeovers() > 0 && seen.fences() > 0 && seen.skipped() > 0),
                "%d takeovers, %d fenced writers, at least %d events skipped",
                seen.takeovers(),
                seen.fences(),
                seen.skipped());
        report(
                seen.badExits() == 0,
                "%d agents ended by themselves, or failed to end cleanly on SIGTERM",
                seen.badExits());
    }

    private void reportFiles() throws IOException {
        List<String> left = destination.unfinished();
        report(left.isEmpty(), "%d unfinished files or uploads left", left.size());
        left.forEach(name -> System.out.println("       " + name));
        List<Long> records = destination.recordLengths();
        report(
                records.size() <= MAX_RECORDS,
                "%d files of commit records, %d bytes in all",
                records.size(),
                records.stream().mapToLong(Long::longValue).sum());
    }

    /** The audit must find every output complete, with the right count for each partition. */
    private void reportAudit(Flow flow, int events) throws IOException, InterruptedException {
        Files.writeString(scratch.resolve("agent.conf"), flow.toString());
        try (Run audit = new Run(
                Tool.MILLRACE, scratch, Components.with(destination.javaOptions(), "audit", "-f", "agent.conf"))) {
            audit.untilEnd();
            String counts = String.format(
                    Locale.ENGLISH, " %,d written, 0 filtered, 0 dead-lettered", events / SteadyLoad.PARTITIONS);
            long right = audit.printed()
                    .lines()
                    .filter(line -> line.endsWith(counts))
                    .count();
            int all = outputs.size() * SteadyLoad.PARTITIONS;
            report(right == all, "the audit finds no hole, and %d of its %d counts are true", right, all);
        } catch (IOException e) {
            report(false, "the audit failed: %s", e);
        }
        Files.copy(scratch.resolve("printed"), logs.resolve("audit.log"));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void report(boolean good, String format, Object... values) {
        passed &= good;
        System.out.println((good ? "ok     " : "WRONG  ") + format.formatted(values));
    }
}
