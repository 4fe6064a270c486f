package dev.millrace.iceberg;

import dev.millrace.api.sink.Sink;
import dev.millrace.iceberg.catalog.CatalogSettings;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.catalog.StoreFileIO;
import dev.millrace.iceberg.table.Orphans;
import dev.millrace.storage.Requests;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** Reads tables with Iceberg's own generic reader. */
public record Tables(Map<String, String> catalog) {
    public static Tables local(Path folder) {
        return new Tables(Map.of("warehouse", folder.resolve("warehouse").toString()));
    }

    public static Tables onS3(Path folder, String name) {
        S3Server.shared();
        return new Tables(Map.of(
                "type",
                "jdbc",
                "uri",
                "jdbc:sqlite:" + folder.resolve("catalog.db"),
                "warehouse",
                "s3://lake/" + name));
    }

    public OpenCatalog open() throws IOException {
        return new OpenCatalog(CatalogSettings.of(catalog));
    }

    public <T> T with(String name, Requests.Call<Table, T> work) throws IOException {
        try (OpenCatalog open = open()) {
            return work.apply(open.find(name).orElseThrow());
        }
    }

    /** Returns each row with bars between its values. */
    public List<String> rows(String name) throws IOException {
        return with(name, table -> {
            List<String> rows = new ArrayList<>();
            try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
                records.forEach(record ->
                        rows.add(IntStream.range(0, table.schema().columns().size())
                                .mapToObj(column -> String.valueOf(record.get(column)))
                                .collect(Collectors.joining("|"))));
            }
            return rows;
        });
    }

    public List<DataFile> files(String name) throws IOException {
        return with(name, table -> {
            List<DataFile> files = new ArrayList<>();
            try (CloseableIterable<FileScanTask> tasks =
                    table.newScan().includeColumnStats().planFiles()) {
                tasks.forEach(task -> files.add(task.file()));
            }
            return files;
        });
    }

    /** Lists the names of the data files that the latest snapshot does not have. */
    public List<String> unreferenced(String name) throws IOException {
        List<String> live = files(name).stream()
                .map(file -> Orphans.nameOf(file.location()))
                .toList();
        return with(name, table -> {
            StoreFileIO.Place place = ((StoreFileIO) table.io()).place(table.location());
            return place.store().search(place.path(), file -> file.endsWith(".parquet") && !live.contains(file));
        });
    }

    /** Makes a sink whose records file is written into a folder. */
    public Sink sink(Path folder, String records, String... settings) throws IOException {
        Path file = Files.writeString(Files.createTempFile(folder, "records", ".yml"), records);
        List<String> all = new ArrayList<>(List.of("records=" + file, "table=shop.orders"));
        catalog.forEach((key, value) -> all.add("catalog." + key + "=" + value));
        return Components.create(Sink.class, "iceberg", Components.with(all, settings));
    }
}
