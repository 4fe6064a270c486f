package dev.millrace.iceberg.table;

import dev.millrace.api.page.Field;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** What must change in a table so that it can take some rows. Columns are matched by name, and none is ever dropped. */
public final class SchemaChange {
    private final Table table;
    private final List<Consumer<UpdateSchema>> steps = new ArrayList<>();

    private SchemaChange(Table table) {
        this.table = table;
    }

    /** Works the change out, and fails if Iceberg cannot make it. */
    public static SchemaChange between(Table table, Schema rows) throws IOException {
        if (table.properties().containsKey("encryption.key-id")) {
            throw new IOException(table.name() + " has Iceberg's own encryption, which Millrace cannot write");
        }
        SchemaChange change = new SchemaChange(table);
        change.compare(rows.fields(), table.schema().asStruct(), null);
        return change;
    }

    private void compare(List<Field> ours, Type parent, @Nullable String parentName) throws IOException {
        Set<Types.NestedField> unmatched =
                new LinkedHashSet<>(parent.asNestedType().fields());
        for (int index = 0; index < ours.size(); index++) {
            Field field = ours.get(index);
            Optional<Types.NestedField> theirs = IcebergTypes.counterpart(parent, ours, index);
            if (theirs.isPresent()) {
                unmatched.remove(theirs.get());
                compare(field, theirs.get());
            } else {
                steps.add(update -> update.addColumn(parentName, field.name(), IcebergTypes.typeOf(field)));
            }
        }
        for (Types.NestedField missing : unmatched) {
            if (missing.isRequired() || missing.writeDefaultLiteral() != null) {
                throw new IOException(table.name() + " needs a value in its column "
                        + table.schema().findColumnName(missing.fieldId())
                        + ", and the rows have none; add that column");
            }
        }
    }

    private void compare(Field ours, Types.NestedField theirs) throws IOException {
        String name = table.schema().findColumnName(theirs.fieldId());
        Type wanted = IcebergTypes.typeOf(ours);
        Type present = theirs.type();
        boolean arePrimitive = wanted.isPrimitiveType() && present.isPrimitiveType();
        if (wanted.isNestedType() && wanted.typeId() == present.typeId()) {
            compare(IcebergTypes.childrenOf(ours), present, name);
        } else if (arePrimitive
                && !wanted.equals(present)
                && TypeUtil.isPromotionAllowed(present, wanted.asPrimitiveType())) {
            steps.add(update -> update.updateColumn(name, wanted.asPrimitiveType()));
        } else if (!arePrimitive || !TypeUtil.isPromotionAllowed(wanted, present.asPrimitiveType())) {
            throw new IOException("the column " + name + " of " + table.name() + " has the type " + present
                    + ", which Iceberg cannot change to " + wanted
                    + "; give the rows' column the table's type, or another name");
        }
    }

    void commit() {
        if (!steps.isEmpty()) {
            UpdateSchema update = table.updateSchema();
            steps.forEach(step -> step.accept(update));
            update.commit();
        }
    }
}
