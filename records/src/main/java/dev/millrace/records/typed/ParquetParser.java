package dev.millrace.records.typed;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.TextColumn;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Reads Parquet. */
public final class ParquetParser implements Parser {
    public static final ComponentType<Parser> TYPE = new ComponentType<>(
            Parser.class,
            List.of("parquet"),
            "Reads [Parquet](../../parquet.md#types).",
            TypedValues.SETTINGS,
            ParquetParser::new);

    private final List<TextColumn> columns;
    private final Schema schema;

    private ParquetParser(Settings options) {
        columns = TextColumn.list(options, TextColumn.COLUMNS);
        schema = TextColumn.schema(columns);
    }

    /** Returns the columns that would hold every field of a file. */
    public static Schema schemaOf(InputStream in, String name) throws IOException {
        try (ParquetFileReader file = new ParquetInput(in).open(name)) {
            return new Schema(file.getFileMetaData().getSchema().getFields().stream()
                    .map(type -> new Field(type.getName(), ParquetValues.columnType(type)))
                    .toList());
        }
    }

    @Override
    public boolean needsSeek() {
        return true;
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public void read(InputStream in, String name, PageConsumer consumer) throws IOException {
        try (ParquetFileReader file = new ParquetInput(in).open(name)) {
            MessageType all = file.getFileMetaData().getSchema();
            TypedValues values = new TypedValues(
                    columns, name, all.getFields().stream().map(Type::getName).toList(), consumer);
            MessageType wanted = new MessageType(
                    all.getName(),
                    schema.names().stream()
                            .distinct()
                            .map(column -> all.getType(all.getFieldIndex(column)))
                            .toList());
            int[] fields =
                    schema.names().stream().mapToInt(wanted::getFieldIndex).toArray();
            file.setRequestedSchema(wanted);
            for (PageReadStore rowGroup; (rowGroup = file.readNextRowGroup()) != null; rowGroup.close()) {
                var records = new ColumnIOFactory(file.getFileMetaData().getCreatedBy())
                        .getColumnIO(wanted, all)
                        .getRecordReader(rowGroup, new GroupRecordConverter(wanted));
                for (long left = rowGroup.getRowCount(); left > 0; left--) {
                    Group record = records.read();
                    values.add(column -> ParquetValues.of(record, fields[column]));
                }
            }
            values.flush();
        } catch (RuntimeException e) {
            throw new BadDataException(name + " cannot be read as Parquet", e);
        }
    }
}
