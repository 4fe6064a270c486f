package dev.millrace.records.avro;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.typed.ColumnConversion;
import dev.millrace.records.typed.TypedParser;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads events in a schema registry's framing: a zero byte, the schema's id in four bytes, and one Avro record. A column takes the
 * field of its name, and is null where the event's schema has none.
 */
final class FramedRecords implements Parser.RecordReader {
    private static final int HEADER_BYTES = 1 + Integer.BYTES;

    /** How a field gets into its column. There is no converter if it can be read in place. */
    private record Target(int column, ValueReader reader, ColumnConversion.@Nullable CellConverter converter) {}

    /** A target for each field that a column takes. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Plan(
            int id, List<Schema.Field> fields, @Nullable Target[] targets, long unused) {}

    private final SchemaRegistry registry;
    private final List<TextColumn> columns;
    private final Map<Integer, Plan> plans = new HashMap<>();
    private @Nullable Plan last;
    private @Nullable BinaryDecoder decoder;
    private long unusedMembers;

    FramedRecords(SchemaRegistry registry, List<TextColumn> columns) {
        this.registry = registry;
        this.columns = columns;
    }

    private static int schemaId(byte[] data, int from, int to) {
        if (to - from < HEADER_BYTES || data[from] != 0) {
            throw new BadValue("the event does not begin with a zero byte and a schema's id");
        }
        return ByteBuffer.wrap(data).getInt(from + 1);
    }

    static List<Field> unusedIn(SchemaRegistry registry, List<String> columns, byte[] data, int from, int to) {
        return registry.find(schemaId(data, from, to)).getFields().stream()
                .filter(field -> !columns.contains(field.name()))
                .map(field -> ValueReader.of(field, false).field())
                .toList();
    }

    @Override
    public boolean isText() {
        return false;
    }

    /** An empty event, such as a tombstone, gives no row. */
    @Override
    public void read(byte[] data, int from, int to, Page page) {
        try {
            if (from < to) {
                int id = schemaId(data, from, to);
                Plan plan = last != null && last.id() == id ? last : plans.computeIfAbsent(id, this::plan);
                last = plan;
                decoder = DecoderFactory.get()
                        .binaryDecoder(data, from + HEADER_BYTES, to - from - HEADER_BYTES, decoder);
                fill(plan, decoder, page, page.beginRow());
                page.endRow(from, to);
                unusedMembers += plan.unused();
            }
        } catch (BadValue e) {
            page.reject(from, to, e, false);
        }
    }

    private Plan plan(int id) {
        Schema type = registry.find(id);
        @Nullable Target[] targets = new Target[type.getFields().size()];
        for (int column = 0; column < columns.size(); column++) {
            TextColumn wanted = columns.get(column);
            Schema.Field field = type.getField(wanted.field().name());
            if (field != null) {
                ValueReader reader = ValueReader.of(field, TypedParser.wantsText(wanted.field()));
                ColumnConversion conversion = new ColumnConversion(reader.field(), wanted);
                targets[field.pos()] =
                        new Target(column, reader, conversion.keepsCells() ? null : conversion.converter());
            }
        }
        long unused = Stream.of(targets).filter(Objects::isNull).count();
        if (unused == targets.length) {
            throw new BadValue("the record has none of the columns");
        }
        return new Plan(id, type.getFields(), targets, unused);
    }

    private void fill(Plan plan, BinaryDecoder in, Page page, int row) {
        Target target = null;
        try {
            for (int field = 0; field < plan.targets().length; field++) {
                target = plan.targets()[field];
                if (target == null) {
                    GenericDatumReader.skip(plan.fields().get(field).schema(), in);
                    continue;
                }
                ColumnConversion.CellConverter converter = target.converter();
                if (converter == null) {
                    target.reader().read(in, page.column(target.column()), row);
                } else {
                    converter.convert(target.reader().readOne(in), 0, page.column(target.column()), row);
                }
            }
            if (!in.isEnd()) {
                throw new IOException("bytes follow the record");
            }
        } catch (BadValue e) {
            throw e.in(columns.get(requireNonNull(target).column()).field());
        } catch (IOException | RuntimeException e) {
            throw new BadValue("the event is not one Avro record of its schema");
        }
    }

    @Override
    public long takeUnusedMembers() {
        long count = unusedMembers;
        unusedMembers = 0;
        return count;
    }
}
