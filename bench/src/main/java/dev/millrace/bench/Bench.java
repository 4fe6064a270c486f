package dev.millrace.bench;

import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;

/** The command line of {@code scripts/bench}. */
public final class Bench {
    private static final String USAGE = """
        scripts/bench race [RUNS [WORKLOAD...]]   beside the peers, as the median of 3 runs unless told; the workloads are
                                                  kafka-parquet csv-csv csv-parquet jsonl-csv jsonl-parquet parquet-csv parquet-parquet
                                                  tail-memory tail-file tail-defaults kafka-hdfs kafka-defaults bulk-csv into-kafka
        scripts/bench spark [RUNS]                the loader on Spark, beside Spark's own reader and writer
        scripts/bench tasks [COUNT]               what coordinating so many tasks on Spark costs; 1,000 unless told
        scripts/bench scale                       each kind of work at one and at ten times its size
        scripts/bench idle                        the cost of doing nothing, and the delay of a single line
        scripts/bench commits                     1,000 small commits to an Iceberg table, and the files that remain
        scripts/bench soak [MINUTES]              memory, threads, descriptors and disk under steady load; 30 unless told
        scripts/bench chaos [--faults N] [--seed S] [--protocol classic|consumer] [--destination hdfs|s3|iceberg]
                                                  three agents of one group under random faults, 200 unless told;
                                                  it fails unless each event arrives exactly once
        """;

    private Bench() {}

    public static void main(String[] arguments) throws Exception {
        List<String> words = List.of(arguments);
        OptionalInt number = words.size() > 1 && words.get(1).matches("[1-9]\\d*")
                ? OptionalInt.of(Integer.parseInt(words.get(1)))
                : OptionalInt.empty();
        Path scratch = Files.createTempDirectory("millrace-bench-");
        int status = 0;
        try {
            String command = words.isEmpty() ? "" : words.get(0);
            switch (words.size() > 1 && number.isEmpty() && !command.equals("chaos") ? "" : command) {
                case "chaos" -> status = Chaos.run(scratch, words.subList(1, words.size())) ? 0 : 1;
                case "race" ->
                    new Race(scratch, number.orElse(3))
                            .run(words.stream().skip(2).toList());
                case "spark" -> new OnSpark(scratch).race(number.orElse(3));
                case "tasks" -> new OnSpark(scratch).manyTasks(number.orElse(1000));
                case "scale" -> new Scaling(scratch).run();
                case "commits" -> SmallCommits.run(scratch);
                case "idle" -> Idle.run(scratch);
                case "soak" -> new Soak(scratch).run(number.orElse(30));
                default -> System.out.print(USAGE);
            }
        } catch (IOException e) {
            System.err.println("bench: " + e.getMessage());
            status = 1;
        } finally {
            Scratch.delete(scratch);
        }
        System.exit(status);
    }
}
