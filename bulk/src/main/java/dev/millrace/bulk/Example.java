package dev.millrace.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.load.Data;
import dev.millrace.records.config.YamlWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** The files of {@code millrace example}. Their rows are those that Embulk's tutorials show. */
public final class Example {
    private static final String ROWS = """
            id,account,time,purchase,comment
            1,32864,2015-01-27 19:23:49,20150127,embulk
            2,14824,2015-01-27 19:01:23,20150127,embulk jruby
            3,27559,2015-01-28 02:20:02,20150128,"Embulk ""csv"" parser plugin"
            4,11270,2015-01-29 11:54:36,20150129,NULL
            """;

    private Example() {}

    /** Writes a seed and a sample into a folder, and gives the seed. */
    public static Path writeIn(Path folder) throws IOException {
        Path samples = Files.createDirectories(folder.resolve("csv"));
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(samples.resolve("sample_01.csv.gz")))) {
            out.write(ROWS.getBytes(UTF_8));
        }
        Path prefix = samples.resolve("sample_").toAbsolutePath().normalize();
        Data in = Data.NONE.with("type", "file").with("path_prefix", prefix.toString());
        Data seed = Data.NONE.with("in", in).with("out", Map.of("type", "stdout"));
        return Files.writeString(folder.resolve("seed.yml"), YamlWriter.write(seed.values()));
    }
}
