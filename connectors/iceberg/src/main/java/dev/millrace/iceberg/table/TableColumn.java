package dev.millrace.iceberg.table;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Page;
import dev.millrace.records.json.NestedReader;
import dev.millrace.records.text.ColumnTypes;
import dev.millrace.records.text.TextColumn;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * A column of some rows, or a value inside one, matched with its field in a table.
 *
 * @param stored the column with the type in which the table's files hold it
 * @param isTooFine whether it is declared with more digits after the seconds than Iceberg keeps
 */
record TableColumn(Field stored, int id, boolean isRequired, boolean isTooFine, List<TableColumn> children) {
    private static final int NANOS_PER_MICRO = 1000;

    /** Matches columns that a {@link SchemaChange} has made room for. */
    static List<TableColumn> match(List<Field> ours, Type parent) {
        return IntStream.range(0, ours.size())
                .mapToObj(index -> of(
                        ours.get(index),
                        IcebergTypes.counterpart(parent, ours, index).orElseThrow()))
                .toList();
    }

    private static TableColumn of(Field ours, Types.NestedField theirs) {
        Type type = theirs.type();
        List<TableColumn> children = type.isNestedType() ? match(IcebergTypes.childrenOf(ours), type) : List.of();
        LogicalType stored = switch (type.typeId()) {
            case LONG, DOUBLE -> null;
            case TIME -> new LogicalType.Time(ColumnTypes.MICROSECONDS);
            case STRUCT, LIST, MAP ->
                IcebergTypes.nested(
                        type, children.stream().map(TableColumn::stored).toList());
            default -> ours.logicalType();
        };
        boolean isTooFine =
                ours.type() == ColumnType.TIMESTAMP && ColumnTypes.timePrecision(ours) > ColumnTypes.MICROSECONDS;
        return new TableColumn(
                ours.withLogicalType(stored), theirs.fieldId(), theirs.isRequired(), isTooFine, children);
    }

    /** Returns this column and then, in turn, all that each child holds. */
    Stream<TableColumn> flatten() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(TableColumn::flatten));
    }

    /** Rejects the rows of a page whose values in this column the table does not allow. */
    void rejectInvalid(Cells cells, Page page) {
        if (flatten().noneMatch(each -> each.isRequired || each.isTooFine)) {
            return;
        }
        NestedReader reader = children.isEmpty() ? null : new NestedReader(TextColumn.iso(stored));
        for (int row = 0; row < page.size(); row++) {
            try {
                if (reader == null || cells.isNull(row)) {
                    check(cells.isNull(row), isTooFine && !cells.isNull(row) ? cells.nanos(row) : 0);
                } else {
                    check(reader, reader.open(cells, row));
                }
            } catch (BadValue e) {
                page.reject(row, e.in(stored), false);
            }
        }
    }

    private void check(NestedReader reader, int value) {
        boolean isNull = reader.isNull(value);
        check(isNull, isTooFine && !isNull ? reader.scalar(value).nanos(0) : 0);
        int[] parts = isNull || children.isEmpty() ? new int[0] : reader.parts(value);
        for (int part = 0; part < parts.length; part++) {
            children.get(part % children.size()).check(reader.child(part), parts[part]);
        }
    }

    private void check(boolean isNull, int nanos) {
        if (isNull && isRequired) {
            throw new BadValue("the table requires a value for " + stored.name());
        }
        if (nanos % NANOS_PER_MICRO != 0) {
            throw new BadValue(
                    "Iceberg keeps microseconds, and this time is finer; give the column the precision 6, or the type string");
        }
    }
}
