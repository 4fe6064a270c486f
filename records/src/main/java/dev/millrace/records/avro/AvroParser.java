package dev.millrace.records.avro;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Origin;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.records.ColumnFinder;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.typed.ColumnConversion;
import dev.millrace.records.typed.TypedParser;
import dev.millrace.records.typed.WatchedStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableInput;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** The avro parser. One thread reads and decompresses the blocks, and others decode them. */
public final class AvroParser extends TypedParser implements ColumnFinder {
    public static final ComponentType<Parser> TYPE = new ComponentType<>(
            Parser.class,
            List.of("avro"),
            "Reads [Avro](../../types.md#parquet-and-avro) container files, or events in a [schema registry's](../../iceberg.md#avro-from-a-schema-registry) framing.",
            Stream.concat(SETTINGS.stream(), Stream.of(SchemaRegistry.SETTING)).toList(),
            AvroParser::new);

    /** Blocks are gathered into pages of about this size. */
    private static final int PAGE_BYTES = 192 << 10;

    private final Optional<SchemaRegistry> registry;

    private AvroParser(Settings options) {
        super(options);
        registry = options.isSet(SchemaRegistry.SETTING) ? Optional.of(new SchemaRegistry(options)) : Optional.empty();
    }

    @Override
    public Optional<RecordReader> recordReader() {
        return registry.map(schemas -> new FramedRecords(schemas, columns()));
    }

    @Override
    public List<Field> unusedIn(byte[] data, int from, int to) {
        return registry.map(schemas -> FramedRecords.unusedIn(schemas, schema().names(), data, from, to))
                .orElse(List.of());
    }

    @Override
    public dev.millrace.api.page.Schema schemaOf(InputStream in, String name) throws IOException {
        try (var file = open(new ForwardInput(in), name)) {
            return new dev.millrace.api.page.Schema(file.getSchema().getFields().stream()
                    .map(field -> ValueReader.of(field, false).field())
                    .toList());
        }
    }

    private static BlockReader open(ForwardInput input, String name) throws IOException {
        BlockReader file;
        try {
            file = new BlockReader(input);
        } catch (IOException | RuntimeException e) {
            input.rethrowFailure();
            throw new BadDataException(name + " is not a whole Avro file");
        }
        if (file.getSchema().getType() != Schema.Type.RECORD) {
            file.close();
            throw new BadDataException(name + " does not hold records");
        }
        return file;
    }

    @Override
    public void read(InputStream in, String name, PageConsumer consumer) throws IOException {
        ForwardInput input = new ForwardInput(in);
        try (var file = open(input, name)) {
            Schema type = file.getSchema();
            List<TextColumn> columns = columnsFor(
                    name, type.getFields().stream().map(Schema.Field::name).toList());
            for (long rowsBefore = 0; file.hasNext(); ) {
                Bytes records = new Bytes(0);
                int rows = gather(file, records);
                Origin origin = new Origin.Counted(name, rowsBefore);
                consumer.add(() -> decode(type, columns, records, rows, origin));
                rowsBefore += rows;
            }
            input.rethrowFailure();
            // The library takes a file that ends inside a block for a shorter one. Only the count of bytes tells.
            if (file.previousSync() != input.count()) {
                throw new BadDataException(name + " ends too soon; it may have been cut");
            }
        } catch (RuntimeException e) {
            input.rethrowFailure();
            throw new BadDataException(name + " cannot be read as Avro", e);
        }
    }

    /** Appends the records of the next blocks, and returns their number. */
    private static int gather(BlockReader file, Bytes records) throws IOException {
        long rows = 0;
        while (records.size() < PAGE_BYTES && rows < PAGE_BYTES && file.hasNext()) {
            rows += file.getBlockCount();
            ByteBuffer block = file.nextBlock();
            records.write(block.array(), block.arrayOffset() + block.position(), block.remaining());
        }
        // Only a record of nothing but nulls takes no bytes.
        return (int) Objects.checkIndex(rows, records.size() + 2L * PAGE_BYTES);
    }

    private static Page decode(Schema type, List<TextColumn> columns, Bytes records, int rows, Origin origin)
            throws IOException {
        Map<String, TextColumn> wanted = new HashMap<>();
        columns.forEach(column -> wanted.put(column.field().name(), column));
        List<Schema.Field> fields = type.getFields();
        @Nullable ValueReader[] readers = new ValueReader[fields.size()];
        Cells[] stored = new Cells[fields.size()];
        for (Schema.Field field : fields) {
            TextColumn column = wanted.get(field.name());
            ValueReader reader = column == null ? null : ValueReader.of(field, wantsText(column.field()));
            readers[field.pos()] = reader;
            stored[field.pos()] = reader == null
                    ? new Cells(ColumnType.JSON, 0)
                    : new Cells(reader.field().type(), rows);
        }
        BinaryDecoder in = DecoderFactory.get().binaryDecoder(records.data(), 0, records.size(), null);
        int row = 0;
        int field = 0;
        try {
            for (; row < rows; row++) {
                for (field = 0; field < readers.length; field++) {
                    ValueReader reader = readers[field];
                    if (reader == null) {
                        GenericDatumReader.skip(fields.get(field).schema(), in);
                    } else {
                        reader.read(in, stored[field], row);
                    }
                }
            }
            if (!in.isEnd()) {
                throw new IOException("a block has more bytes than its records");
            }
        } catch (BadValue e) {
            Field failed = requireNonNull(readers[field]).field();
            throw new ColumnConversion(failed, requireNonNull(wanted.get(failed.name()))).failure(origin, row, e);
        } catch (IOException | RuntimeException e) {
            throw new BadDataException(origin.name() + " cannot be read as Avro", e);
        }
        List<Cells> converted = new ArrayList<>();
        for (TextColumn column : columns) {
            int position = type.getField(column.field().name()).pos();
            converted.add(new ColumnConversion(requireNonNull(readers[position]).field(), column)
                    .apply(stored[position], rows, origin));
        }
        return Page.of(converted, rows, origin);
    }

    /** The library notes the end of a block only after it has decoded the block's records itself. */
    private static final class BlockReader extends DataFileReader<Object> {
        BlockReader(ForwardInput input) throws IOException {
            super(input, new GenericDatumReader<>());
        }

        @Override
        public ByteBuffer nextBlock() throws IOException {
            ByteBuffer block = super.nextBlock();
            blockFinished();
            return block;
        }
    }

    /** Only the library's seeking reader tells where the last whole block ended. It reads forward unless told to seek. */
    private static final class ForwardInput extends WatchedStream implements SeekableInput {
        ForwardInput(InputStream in) {
            super(in);
        }

        @Override
        public long tell() {
            return count();
        }

        @Override
        public long length() {
            return Long.MAX_VALUE;
        }

        @Override
        public void seek(long position) {
            throw new UnsupportedOperationException("an Avro input is read forward");
        }
    }
}
