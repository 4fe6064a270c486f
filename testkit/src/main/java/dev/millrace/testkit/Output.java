package dev.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** A folder that a sink writes to, on the local disk or on HDFS, as Hadoop's own readers see it. */
public record Output(FileSystem fileSystem, String uri) {
    private static final CompressionCodecFactory CODECS = new CompressionCodecFactory(new Configuration(false));

    public static Output local(java.nio.file.Path folder) throws IOException {
        FileSystem local = new RawLocalFileSystem();
        local.initialize(URI.create("file:///"), new Configuration(false));
        return new Output(local, "file://" + folder);
    }

    /** The paths of all files below the folder, hidden ones too, in order. Commit records are left out. */
    public List<String> names() throws IOException {
        return List.copyOf(files().keySet());
    }

    /** The paths of the files that are hidden or in use. */
    public List<String> unfinishedNames() throws IOException {
        return names().stream()
                .filter(name -> name.matches("(.*/)?\\..*|.*\\.tmp"))
                .toList();
    }

    /** The listed length of each file of commit records below the folder. */
    public List<Long> recordLengths() throws IOException {
        return allFiles().entrySet().stream()
                .filter(file -> isRecord(file.getKey()))
                .map(file -> file.getValue().getLen())
                .toList();
    }

    private static boolean isRecord(String name) {
        return ("/" + name).contains("/_millrace/");
    }

    private SortedMap<String, FileStatus> files() throws IOException {
        SortedMap<String, FileStatus> files = allFiles();
        files.keySet().removeIf(Output::isRecord);
        return files;
    }

    private SortedMap<String, FileStatus> allFiles() throws IOException {
        while (true) {
            SortedMap<String, FileStatus> files = new TreeMap<>();
            try {
                if (fileSystem.exists(new Path(uri))) {
                    collect(new Path(uri), "", files);
                }
                return files;
            } catch (FileNotFoundException renamedMeanwhile) {
                Thread.onSpinWait();
            }
        }
    }

    private void collect(Path folder, String prefix, Map<String, FileStatus> files) throws IOException {
        for (FileStatus entry : fileSystem.listStatus(folder)) {
            if (entry.isDirectory()) {
                collect(entry.getPath(), prefix + entry.getPath().getName() + "/", files);
            } else {
                files.put(prefix + entry.getPath().getName(), entry);
            }
        }
    }

    /** The listed length of all files. On HDFS that of an open file lags behind. */
    public long bytes() throws IOException {
        return files().values().stream().mapToLong(FileStatus::getLen).sum();
    }

    public Path path(String name) {
        return new Path(uri + "/" + name);
    }

    /** A file's text, unpacked by the codec that its name implies. */
    public String text(String name) throws IOException {
        CompressionCodec codec = CODECS.getCodec(path(name));
        try (InputStream raw = fileSystem.open(path(name));
                InputStream in = codec == null ? raw : codec.createInputStream(raw)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    public List<String> texts() throws IOException {
        List<String> texts = new ArrayList<>();
        for (String name : names()) {
            texts.add(text(name));
        }
        return texts;
    }

    /** The lines of all files, after checking that each is finished, not empty, and ends in a whole line. */
    public List<String> finishedLines() throws IOException {
        assertThat(unfinishedNames()).as("files in use").isEmpty();
        List<String> texts = texts();
        assertThat(texts.stream().filter(text -> !text.endsWith("\n")).count())
                .as("empty or torn files")
                .isZero();
        return texts.stream().flatMap(String::lines).toList();
    }
}
