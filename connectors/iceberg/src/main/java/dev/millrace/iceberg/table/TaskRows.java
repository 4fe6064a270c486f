package dev.millrace.iceberg.table;

import java.util.Optional;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.util.PartitionUtil;

/** Reads the rows of one data file through Iceberg's own reader, which finds columns by their ids and applies the deletes. */
public final class TaskRows {
    private TaskRows() {}

    /** Returns records whose first fields are those of the projection. */
    public static CloseableIterable<Record> read(Table table, FileScanTask task, org.apache.iceberg.Schema projection) {
        GenericDeleteFilter deletes = new GenericDeleteFilter(table.io(), task, table.schema(), projection);
        ReadBuilder<Record, ?> reader = FormatModelRegistry.readBuilder(
                task.file().format(), Record.class, table.io().newInputFile(task.file()));
        // The files of a table that was converted from Hive have no field ids.
        Optional.ofNullable(table.properties().get(TableProperties.DEFAULT_NAME_MAPPING))
                .map(NameMappingParser::fromJson)
                .ifPresent(reader::withNameMapping);
        return deletes.filter(reader.project(deletes.requiredSchema())
                .idToConstant(PartitionUtil.constantsMap(task, IdentityPartitionConverters::convertConstant))
                .split(task.start(), task.length())
                .build());
    }
}
