package dev.millrace.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Secrets;
import java.io.PrintStream;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The secret values that this process has fetched, such as those of config filters. A library may quote such a value
 * anywhere, so it is masked where text leaves the process, and not where the text is made. A value is never forgotten,
 * since a component may still use it after a reload.
 */
public final class KnownSecrets {
    private static final Set<String> VALUES = ConcurrentHashMap.newKeySet();

    /** Masks what is printed as text. Bytes pass unchanged, because they are data. */
    private static final class MaskingStream extends PrintStream {
        MaskingStream(PrintStream out) {
            super(out, true, UTF_8);
        }

        @Override
        public void print(@Nullable String text) {
            super.print(hide(String.valueOf(text)));
        }

        @Override
        public void print(@Nullable Object value) {
            print(String.valueOf(value));
        }
    }

    private KnownSecrets() {}

    /** Adds a secret. From then on it is also masked in text that is printed to standard output or standard error. */
    public static synchronized void add(String secret) {
        if (!(System.out instanceof MaskingStream)) {
            System.setOut(new MaskingStream(System.out));
            System.setErr(new MaskingStream(System.err));
        }
        // A message may have only one line of a value, or what is left of it once its likely passwords are masked.
        secret.lines().map(String::strip).forEach(line -> VALUES.addAll(List.of(line, Secrets.redact(line))));
    }

    public static String hide(String text) {
        return VALUES.isEmpty() ? text : Secrets.hide(text, List.copyOf(VALUES));
    }
}
