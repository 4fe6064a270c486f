package dev.millrace.iceberg.sink;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Sink;
import dev.millrace.tables.RecordsFile;
import java.time.Duration;
import java.util.List;

/** Declares the iceberg sink. Every agent loads this class, so it must not need any of Iceberg's. */
public final class SinkSettings {
    static final Setting<TableName> TABLE = Setting.of(
                    "table",
                    new ValueType<>("name", TableName::parse),
                    "The namespace and the table, such as `shop.orders`. The table's name may hold headers, as in `shop.%{topic}`.")
            .required();
    static final Setting<String> RECORDS = RecordsFile.setting(
            "A YAML file with the loader's `parser` and `filters`, beside the config or in the working folder.");
    static final Setting<String> CATALOG = Setting.text(
                    "catalog", "Iceberg's [properties of the catalog](../iceberg.md#catalogs), and its `name`.")
            .with(Setting.Trait.FAMILY)
            .with(Setting.Trait.SECRET);
    static final Setting<String> PARTITION_BY =
            Setting.text("partitionBy", "The partitions of a new table, such as `day(at), country`.");
    static final Setting<String> PROPERTIES = Setting.text("tableProperties", "Iceberg's properties of a new table.")
            .with(Setting.Trait.FAMILY);
    static final Setting<Duration> INTERVAL = Setting.of(
                    "commitInterval",
                    ValueType.SECONDS,
                    "Commit this long after the first event that is not committed.")
            .byDefault(60);
    static final Setting<Integer> MAX_COLUMNS = Setting.of(
                    "addColumnsUpTo",
                    ValueType.integer(0, 2000),
                    "Add a column for each new member of the events, until the table has this many columns. 0 adds none.")
            .byDefault(0);
    static final Setting<Boolean> MAINTAIN = Setting.of(
            "maintain",
            ValueType.BOOLEAN,
            "Whether small files are compacted and snapshots expired. By default that is done in tables that Millrace has created.");
    static final Setting<Duration> QUIET = Setting.of(
                    "compactAfter", ValueType.SECONDS, "Compact a partition once it has had no new file for this long.")
            .byDefault(900);
    static final Setting<Integer> BATCH_SIZE =
            Setting.batchSize("batchSize", 100, "This sink's turn in a balancing group. It forces no commit.");

    /** The format of the sink's progress. */
    static final String FORMAT = "iceberg/1";

    public static final ComponentType<Sink> TYPE = new ComponentType<>(
            Sink.class,
            List.of("iceberg"),
            "Writes rows into [Iceberg tables](../iceberg.md), exactly once.",
            List.of(
                    TABLE,
                    RECORDS,
                    CATALOG,
                    PARTITION_BY,
                    PROPERTIES,
                    INTERVAL,
                    MAX_COLUMNS,
                    MAINTAIN,
                    QUIET,
                    BATCH_SIZE),
            settings -> IcebergSink.create(settings));

    public static final ComponentType<Finisher> FINISHER = new ComponentType<>(
            Finisher.class,
            List.of(FORMAT),
            "Finishes the last commit of an iceberg sink.",
            List.of(),
            settings -> IcebergFinisher.create());

    private SinkSettings() {}
}
