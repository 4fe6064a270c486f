package dev.millrace.sources.taildir;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random histories of writes, rotations, compressions, scans, stops and crashes. */
class RotationHistoryTest extends TailedFolder {
    private static final String HEADER = "#Fields: date time";

    private Random random;
    private boolean hasHeader;
    private int rotations;

    static LongStream seeds() {
        // In the last two, a copy gets the inode of an empty generation.
        return LongStream.concat(LongStream.range(0, Long.getLong("seeds", 30)), LongStream.of(95, 171));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachLineComesOnce(long seed) throws Exception {
        random = new Random(seed * 7919);
        boolean copies = random.nextBoolean();
        hasHeader = random.nextInt(3) == 0;
        writeSome();
        tail(beside(random.nextBoolean() ? "app.log" : "app.log.*"));
        catchUp();
        boolean running = true;
        for (int step = 0; step < 40; step++) {
            switch (random.nextInt(8)) {
                case 0, 1 -> writeSome();
                case 2, 3 -> rotate(copies);
                case 4 -> compress(1 + random.nextInt(3));
                case 5 -> {
                    harness.close();
                    running = false;
                }
                default -> {
                    if (!running) {
                        harness.start(source);
                        running = true;
                    }
                    harness.clock().advance(Duration.ofMinutes(random.nextInt(4) == 0 ? 3 : 0));
                    scan(1 + random.nextInt(3));
                }
            }
        }
        harness.start(source);

        if (hasHeader) {
            // A header that two generations share may be sent with the other one's lines.
            List<String> read = everything();
            assertThat(runs(read.stream().filter(line -> !line.equals(HEADER)).toList()))
                    .isEqualTo(runs(written.stream()
                            .filter(line -> !line.equals(HEADER))
                            .toList()));
            assertThat(read.size()).isEqualTo(written.size());
        } else {
            assertEachLineOnceInOrder();
        }
    }

    private void writeSome() throws IOException {
        if (hasHeader && (Files.notExists(log) || Files.size(log) == 0)) {
            write(log, List.of(HEADER));
        }
        write(1 + random.nextInt(random.nextBoolean() ? 3 : 200));
    }

    private void rotate(boolean copies) throws IOException {
        awaitNextFileTime();
        for (int number = rotations++; number > 0; number--) {
            for (String suffix : List.of("", ".gz")) {
                if (Files.exists(beside("app.log." + number + suffix))) {
                    Files.move(beside("app.log." + number + suffix), beside("app.log." + (number + 1) + suffix));
                }
            }
        }
        if (copies) {
            Files.copy(log, beside("app.log.1"));
        } else {
            Files.move(log, beside("app.log.1"));
        }
        Files.writeString(log, "");
    }

    private void compress(int number) throws IOException {
        Path plain = beside("app.log." + number);
        if (Files.exists(plain)) {
            Path archive = beside("app.log." + number + ".gz");
            try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(archive))) {
                Files.copy(plain, out);
            }
            Files.setLastModifiedTime(archive, Files.getLastModifiedTime(plain));
            Files.delete(plain);
        }
    }
}
