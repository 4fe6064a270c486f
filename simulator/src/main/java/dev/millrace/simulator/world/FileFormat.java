package dev.millrace.simulator.world;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.simulator.machine.Machine;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;

/** The kinds of file that the sinks write, and a reader for each that shares no code with the writer. */
enum FileFormat {
    TEXT(".txt", Map.of("hdfs.fileType", "DataStream")),
    GZIP(".gz", Map.of("hdfs.fileType", "CompressedStream", "hdfs.codeC", "gzip")),
    /** Recovery must append a trailer to such a file. */
    BZIP2(".bz2", Map.of("hdfs.fileType", "CompressedStream", "hdfs.codeC", "bzip2")),
    /** Such a file is written whole, so its sink holds events for long without a commit. */
    AVRO(".avro", Map.of("hdfs.fileType", "Avro", "hdfs.codeC", "deflate", "records", FileFormat.RECORDS_FILE));

    static final String RECORDS_FILE = Machine.ETC + "/records.yml";
    static final String RECORDS = "parser: {type: csv, columns: [{name: body, type: string}]}";

    final String suffix;

    @SuppressWarnings("ImmutableEnumChecker") // It comes from Map.of.
    final Map<String, String> settings;

    FileFormat(String suffix, Map<String, String> settings) {
        this.suffix = suffix;
        this.settings = settings;
    }

    static FileFormat of(String path) {
        return Stream.of(values())
                .filter(format -> path.contains(format.suffix))
                .findFirst()
                .orElse(TEXT);
    }

    boolean isReadableInUse() {
        return this == TEXT || this == GZIP;
    }

    /** Adds the bodies in a file to a list, and then fails if the file is torn. */
    void read(byte[] file, List<String> bodies) throws IOException {
        InputStream in = new ByteArrayInputStream(file);
        switch (this) {
            case TEXT -> readLines(in, bodies);
            case GZIP -> readLines(new GZIPInputStream(in), bodies);
            case BZIP2 -> readLines(new BZip2CompressorInputStream(in, true), bodies);
            case AVRO -> {
                try (DataFileStream<GenericRecord> rows = new DataFileStream<>(in, new GenericDatumReader<>())) {
                    rows.forEach(row -> bodies.add(row.get("body").toString()));
                }
            }
        }
    }

    private static void readLines(InputStream file, List<String> bodies) throws IOException {
        try (file) {
            String text = new String(file.readAllBytes(), UTF_8);
            bodies.addAll(text.lines().toList());
            if (!text.isEmpty() && !text.endsWith("\n")) {
                throw new EOFException("its last line is torn");
            }
        }
    }
}
