package dev.millrace.iceberg.load;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.Decimals;
import dev.millrace.records.text.Hex;
import dev.millrace.records.text.IsoText;
import dev.millrace.records.text.Numbers;
import dev.millrace.records.time.TimesOfDay;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Puts the values of Iceberg's generic records into cells. */
final class RecordValues {
    private RecordValues() {}

    /** The field is the one that {@link IcebergTypes#fieldOf} gives for the value's type. */
    static void set(Field field, @Nullable Object value, Cells cells, int row) {
        if (value == null) {
            return;
        }
        if (field.logicalType() instanceof LogicalType.Nested) {
            int start = cells.texts().size();
            print(field, value, cells.texts());
            cells.endText(row, start);
        } else if (value instanceof BigDecimal number) {
            Decimals.set((LogicalType.Decimal) requireNonNull(field.logicalType()), number.unscaledValue(), cells, row);
        } else if (value instanceof LocalTime time) {
            TimesOfDay.set(time.toNanoOfDay(), cells, row);
        } else if (field.logicalType() instanceof LogicalType.Binary) {
            byte[] bytes = value instanceof ByteBuffer buffer ? ByteBuffers.toByteArray(buffer) : (byte[]) value;
            Hex.set(bytes, 0, bytes.length, cells, row);
        } else {
            cells.set(row, plain(value));
        }
    }

    private static Object plain(Object value) {
        if (value instanceof Integer number) {
            return number.longValue();
        }
        if (value instanceof Float number) {
            return Numbers.widen(number);
        }
        if (value instanceof LocalDate day) {
            return day.atStartOfDay().toInstant(ZoneOffset.UTC);
        }
        if (value instanceof LocalDateTime time) {
            return time.toInstant(ZoneOffset.UTC);
        }
        return value instanceof OffsetDateTime time
                ? time.toInstant()
                : value instanceof UUID ? value.toString() : value;
    }

    /** Appends a value as JSON. */
    private static void print(Field field, @Nullable Object value, Bytes out) {
        List<Field> children = field.logicalType() instanceof LogicalType.Nested nested ? nested.children() : List.of();
        if (value instanceof Record record) {
            for (int member = 0; member < children.size(); member++) {
                out.write(member == 0 ? '{' : ',');
                Json.writeString(children.get(member).name(), out);
                out.write(':');
                print(children.get(member), record.get(member), out);
            }
            out.write('}');
        } else if (value instanceof List<?> list) {
            out.write('[');
            for (int index = 0; index < list.size(); index++) {
                out.write(index == 0 ? "" : ",");
                print(children.get(0), list.get(index), out);
            }
            out.write(']');
        } else if (value instanceof Map<?, ?> map) {
            out.write('{');
            int empty = out.size();
            map.forEach((key, item) -> {
                out.write(out.size() == empty ? "" : ",");
                IsoText.printJsonString(children.get(0), cell(children.get(0), key), 0, out);
                out.write(':');
                print(children.get(1), item, out);
            });
            out.write('}');
        } else {
            IsoText.printJson(field, cell(field, value), 0, out);
        }
    }

    private static Cells cell(Field field, @Nullable Object value) {
        Cells cell = new Cells(field.type(), 1);
        set(field, value, cell, 0);
        return cell;
    }
}
