package dev.millrace.records.filter;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Filter;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Schema;
import dev.millrace.records.filter.ConcealingStage.Concealer;
import dev.millrace.records.text.TextColumn;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Replaces values with their hashes, in lower-case hexadecimal digits. */
public final class HashFilter {
    private static final String HMAC = "HMAC";
    private static final HexFormat DIGITS = HexFormat.of();

    private static final Setting<String> KEY = Setting.text(
                    "key", "A secret for the columns without their own. With a secret, the hash is an HMAC.")
            .formerly("secret_key")
            .with(Setting.Trait.SECRET);
    private static final Setting<String> ALGORITHM =
            Setting.text("algorithm", "").byDefault("SHA-256");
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
        String algorithm = entry.get(ALGORITHM).toUpperCase(Locale.ROOT);
        Optional<byte[]> key = key(entry).or(() -> key(options));
        if (key.isEmpty() && algorithm.startsWith(HMAC)) {
            throw entry.invalid(ALGORITHM, "needs a secret_key");
        }
        Supplier<Concealer> concealers = () -> {
            try {
                return key.isPresent() ? hmac(algorithm, key.get()) : digest(algorithm);
            } catch (GeneralSecurityException e) {
                throw new IllegalArgumentException(
                        "write SHA-256, SHA-512, SHA3-256, SHA-1, MD5, or another that Java has", e);
            }
        };
        entry.validate(ALGORITHM, concealers);
        return new ConcealingStage.Column(index, new Field(name, ColumnType.STRING), concealers);
    }

    /** A template whose variable is empty must not quietly give hashes that anyone can compute. */
    private static Optional<byte[]> key(Settings settings) {
        if (settings.mentions(KEY) && settings.find(KEY).orElse("").isEmpty()) {
            throw settings.invalid(KEY, "is empty; give the secret, or remove the key");
        }
        return settings.find(KEY).map(Bytes::utf8);
    }

    private static Concealer digest(String algorithm) throws NoSuchAlgorithmException {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        return (text, out) -> {
            digest.update(text.data(), 0, text.size());
            writeHex(digest.digest(), out);
        };
    }

    /** Java names the HMAC of SHA-256 HmacSHA256, and that of SHA3-256 HmacSHA3-256. */
    private static Concealer hmac(String algorithm, byte[] key) throws GeneralSecurityException {
        Mac mac = Mac.getInstance(algorithm.startsWith(HMAC) ? algorithm : HMAC + algorithm.replace("SHA-", "SHA"));
        mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
        return (text, out) -> {
            mac.update(text.data(), 0, text.size());
            writeHex(mac.doFinal(), out);
        };
    }

    private static void writeHex(byte[] hash, Bytes out) {
        for (byte octet : hash) {
            out.write(DIGITS.toHighHexDigit(octet));
            out.write(DIGITS.toLowHexDigit(octet));
        }
    }
}
