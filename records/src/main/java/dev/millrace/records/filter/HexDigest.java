package dev.millrace.records.filter;

import dev.millrace.api.page.Bytes;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Hashes texts to lower-case hexadecimal digits. Not thread-safe. */
public final class HexDigest {
    public static final String DEFAULT_ALGORITHM = "SHA-256";

    private static final String HMAC = "HMAC";
    private static final HexFormat DIGITS = HexFormat.of();

    private final Function<Bytes, byte[]> hash;

    /**
     * Creates an HMAC if there is a key, and otherwise a plain digest.
     *
     * @throws IllegalArgumentException if Java has no such algorithm, or if it names an HMAC and there is no key
     */
    public HexDigest(String algorithm, Optional<String> key) {
        String name = algorithm.toUpperCase(Locale.ROOT);
        if (key.isEmpty() && name.startsWith(HMAC)) {
            throw new IllegalArgumentException("needs a secret_key");
        }
        try {
            hash = key.isPresent() ? hmac(name, key.get()) : digest(name);
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException(
                    "write SHA-256, SHA-512, SHA3-256, SHA-1, MD5, or another that Java has", e);
        }
    }

    private static Function<Bytes, byte[]> digest(String algorithm) throws GeneralSecurityException {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        return text -> {
            digest.update(text.data(), 0, text.size());
            return digest.digest();
        };
    }

    /** Java names the HMAC of SHA-256 HmacSHA256, and that of SHA3-256 HmacSHA3-256. */
    private static Function<Bytes, byte[]> hmac(String algorithm, String key) throws GeneralSecurityException {
        Mac mac = Mac.getInstance(algorithm.startsWith(HMAC) ? algorithm : HMAC + algorithm.replace("SHA-", "SHA"));
        mac.init(new SecretKeySpec(Bytes.utf8(key), mac.getAlgorithm()));
        return text -> {
            mac.update(text.data(), 0, text.size());
            return mac.doFinal();
        };
    }

    /** Appends the hash of a text. */
    public void write(Bytes text, Bytes out) {
        for (byte octet : hash.apply(text)) {
            out.write(DIGITS.toHighHexDigit(octet));
            out.write(DIGITS.toLowHexDigit(octet));
        }
    }
}
