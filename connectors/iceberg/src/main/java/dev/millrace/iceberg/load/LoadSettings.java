package dev.millrace.iceberg.load;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.iceberg.catalog.CatalogSettings;
import java.util.List;
import java.util.Locale;

/** Declares the iceberg input and output. Every load uses this class, so it must not need any of Iceberg's. */
public final class LoadSettings {
    enum Mode {
        APPEND,
        REPLACE,
        REPLACE_PARTITIONS;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static final Setting<String> TABLE = Setting.of(
                    "table",
                    ValueType.TEXT.map(LoadSettings::checkName),
                    "The namespace and the table, such as `shop.orders`.")
            .required();
    static final Setting<String> CATALOG = Setting.mapping(
                    "catalog", "Iceberg's [properties of the catalog](../../iceberg.md#catalogs), and its `name`.")
            .with(Setting.Trait.SECRET)
            .required();
    static final Setting<Mode> MODE = Setting.of(
                    "mode",
                    ValueType.oneOf(Mode.class),
                    "Whether the rows are added, replace all others, or replace those of the partitions that they fall into.")
            .byDefault(Mode.APPEND);
    static final Setting<String> PARTITION_BY =
            Setting.list("partition_by", "The partitions of a new table, such as `[day(at), country]`.");
    static final Setting<String> PROPERTIES =
            Setting.mapping("table_properties", "Iceberg's properties of a new table.");
    static final Setting<String> COLUMNS = Setting.list("columns", "The names of the columns to read. By default all.");
    static final Setting<Long> SNAPSHOT =
            Setting.of("snapshot_id", ValueType.COUNT, "The snapshot to read. By default the latest.");

    public static final ComponentType<Input> INPUT = new ComponentType<>(
            Input.class,
            List.of("iceberg"),
            "Reads an [Iceberg table](../../iceberg.md#the-loader), without its deleted rows.",
            List.of(TABLE, CATALOG, COLUMNS, SNAPSHOT),
            options -> IcebergInput.create(options));

    public static final ComponentType<Output> OUTPUT = new ComponentType<>(
            Output.class,
            List.of("iceberg"),
            "Writes into an [Iceberg table](../../iceberg.md#the-loader), all or nothing.",
            List.of(TABLE, CATALOG, MODE, PARTITION_BY, PROPERTIES),
            options -> IcebergOutput.create(options));

    private LoadSettings() {}

    private static String checkName(String name) {
        if (!name.matches("[\\w-]+(\\.[\\w-]+)+")) {
            throw new IllegalArgumentException("write a namespace and a table, such as shop.orders");
        }
        return name;
    }

    static CatalogSettings catalog(Settings options) {
        return options.validate(CATALOG, () -> CatalogSettings.of(options.textMap(CATALOG)));
    }
}
