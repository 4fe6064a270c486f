package dev.millrace.bench;

import dev.millrace.testkit.Output;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;

/** Parses six typed columns, and writes them with another delimiter and another time format. */
final class CsvLoad {
    private static final String CONFIG = """
        in:
          type: file
          path_prefix: ../orders.csv
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: time, type: timestamp, format: '%Y-%m-%d %H:%M:%S'}
            - {name: customer, type: long}
            - {name: total, type: double}
            - {name: sent, type: boolean}
            - {name: remark, type: string}
        out:
          type: file
          path_prefix: out/part
          file_ext: txt
          formatter: {type: csv, delimiter: '|', header_line: false, default_timestamp_format: '%d.%m.%Y %H:%M:%S'}
        """;
    private static final DateTimeFormatter READ = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");
    private static final DateTimeFormatter WRITTEN = DateTimeFormatter.ofPattern("dd.MM.uuuu HH:mm:ss");
    private static final List<String> REMARKS =
            List.of("fragile", "second floor, left", "문 앞에 두세요", "call before noon");

    private CsvLoad() {}

    static Race.Work of(Path scratch, int rows) throws IOException {
        try (Writer out = Files.newBufferedWriter(scratch.resolve("orders.csv"))) {
            for (int id = 0; id < rows; id++) {
                out.write(row(id, ",", READ) + "\n");
            }
        }
        return (tool, home) -> {
            Files.writeString(home.resolve("load.yml"), CONFIG.replace("..", scratch.toString()));
            Files.createDirectory(home.resolve("out"));
            try (Run load = new Run(tool, home, "run", "load.yml")) {
                Cost cost = load.untilEnd();
                check(home.resolve("out"), rows);
                return cost;
            }
        };
    }

    private static String row(int id, String delimiter, DateTimeFormatter times) {
        SplittableRandom random = new SplittableRandom(id);
        String remark = REMARKS.get(random.nextInt(REMARKS.size()));
        return String.join(
                delimiter,
                Integer.toString(id),
                times.format(
                        LocalDateTime.ofEpochSecond(1_700_000_000L + random.nextInt(40_000_000), 0, ZoneOffset.UTC)),
                Integer.toString(random.nextInt(1_000_000)),
                Double.toString(random.nextInt(100, 1_000_000) / 100.0),
                Boolean.toString(random.nextBoolean()),
                remark.contains(delimiter) ? '"' + remark + '"' : remark);
    }

    private static void check(Path folder, int rows) throws IOException {
        BitSet seen = new BitSet();
        for (String name : Output.local(folder).names()) {
            try (BufferedReader in = Files.newBufferedReader(folder.resolve(name))) {
                for (String line; (line = in.readLine()) != null; ) {
                    int id = Integer.parseInt(line, 0, line.indexOf('|'), 10);
                    if (seen.get(id) || !line.equals(row(id, "|", WRITTEN))) {
                        throw new IOException("a wrong or a repeated row: " + line);
                    }
                    seen.set(id);
                }
            }
        }
        if (seen.cardinality() != rows) {
            throw new IOException(seen.cardinality() + " of " + rows + " rows were written");
        }
    }
}
