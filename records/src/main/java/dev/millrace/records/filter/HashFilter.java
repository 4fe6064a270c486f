package dev.millrace.records.filter;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Filter;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Schema;
import dev.millrace.records.filter.ConcealingStage.Concealer;
import dev.millrace.records.text.TextColumn;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Replaces values with their hashes, in lower-case hexadecimal digits. */
public final class HashFilter {
    private static final Setting<String> KEY = Setting.text(
                    "key", "A secret for the columns without their own. With a secret, the hash is an HMAC.")
            .formerly("secret_key")
            .with(Setting.Trait.SECRET);
    private static final Setting<String> ALGORITHM =
            Setting.text("algorithm", "").byDefault(HexDigest.DEFAULT_ALGORITHM);
    private static final Setting<String> NEW_NAME = Setting.text("new_name", "");
    private static final Setting<String> COLUMNS = Setting.list(
                    "columns",
                    "Each has `name`, and may have `new_name`, a `key` or `secret_key`, and an `algorithm` such as `SHA-512` or `HmacSHA512` in place of `SHA-256`.")
            .withEntryKeys(TextColumn.NAME, ALGORITHM, KEY, NEW_NAME)
            .required();

    public static final ComponentType<Filter> TYPE = new ComponentType<>(
            Filter.class,
            List.of("hash"),
            "Replaces values with their [hashes](../../bulk.md#hashing-and-masking).",
            List.of(COLUMNS, KEY),
            options -> schema -> new ConcealingStage(
                    options, COLUMNS, schema, false, (entry, index) -> column(options, entry, index, schema)));

    private HashFilter() {}

    private static ConcealingStage.Column column(Settings options, Settings entry, int index, Schema input) {
        String name = entry.find(NEW_NAME).orElse(input.field(index).name());
        if (input.names().contains(name) && input.indexOf(name) != index) {
            throw entry.invalid(NEW_NAME, "another column has this name");
        }
        String algorithm = entry.get(ALGORITHM);
        Optional<String> key = key(entry).or(() -> key(options));
        Supplier<Concealer> concealers = () -> new HexDigest(algorithm, key)::write;
        entry.validate(ALGORITHM, concealers);
        return new ConcealingStage.Column(index, new Field(name, ColumnType.STRING), concealers);
    }

    /** A template whose variable is empty must not quietly give hashes that anyone can compute. */
    private static Optional<String> key(Settings settings) {
        if (settings.mentions(KEY) && settings.find(KEY).orElse("").isEmpty()) {
            throw settings.invalid(KEY, "is empty; give the secret, or remove the key");
        }
        return settings.find(KEY);
    }
}
