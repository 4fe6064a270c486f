package dev.millrace.simulator;

import java.lang.reflect.Field;
import java.security.Provider;
import java.security.SecureRandomSpi;
import java.security.Security;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Takes the randomness out of the JDK, so that a seed gives the same run in every JVM. */
final class Entropy {
    /** Each place in the code has a stream of its own, since some draw only once in a JVM's life and would shift the rest. */
    private static final Map<String, Random> STREAMS = new HashMap<>();

    private static long runSeed;

    private Entropy() {}

    /** Must come first in the JVM's life, before the compiler has seen the constants that it changes. */
    static void tame() throws ReflectiveOperationException {
        fixIterationOrder();
        Security.insertProviderAt(new SeededProvider(), 1);
    }

    /** Determines what {@code SecureRandom} gives from now on, and so hidden names, salts, UUIDs and the markers in Avro files. */
    static synchronized void reseed(long seed) {
        runSeed = seed;
        STREAMS.clear();
    }

    private static synchronized void fill(byte[] bytes) {
        String caller = StackWalker.getInstance()
                .walk(frames -> frames.filter(frame -> !frame.getClassName().startsWith(Entropy.class.getName())
                                && !frame.getClassName().startsWith("java."))
                        .map(frame -> frame.getClassName() + frame.getByteCodeIndex())
                        .findFirst())
                .orElse("");
        STREAMS.computeIfAbsent(caller, place -> new Random(runSeed + place.hashCode()))
                .nextBytes(bytes);
    }

    /** {@code Set.of} and {@code Map.copyOf} iterate in an order that each JVM draws at its start. */
    private static void fixIterationOrder() throws ReflectiveOperationException {
        Class<?> type = Class.forName("jdk.internal.misc.Unsafe");
        Object unsafe = type.getMethod("getUnsafe").invoke(null);
        Class<?> collections = Class.forName("java.util.ImmutableCollections");
        for (Map.Entry<String, Object> constant :
                Map.<String, Object>of("SALT32L", 0L, "REVERSE", false).entrySet()) {
            Field field = collections.getDeclaredField(constant.getKey());
            type.getMethod(
                            field.getType() == long.class ? "putLong" : "putBoolean",
                            Object.class,
                            long.class,
                            field.getType())
                    .invoke(
                            unsafe,
                            collections,
                            type.getMethod("staticFieldOffset", Field.class).invoke(unsafe, field),
                            constant.getValue());
        }
    }

    private static final class SeededProvider extends Provider {
        SeededProvider() {
            super("Simulation", "1", "Random bytes from the seed of a simulation");
            putService(new Service(this, "SecureRandom", "Seeded", Seeded.class.getName(), null, null) {
                @Override
                public Object newInstance(@Nullable Object parameter) {
                    return new Seeded();
                }
            });
        }
    }

    private static final class Seeded extends SecureRandomSpi {
        @Override
        protected void engineNextBytes(byte[] bytes) {
            fill(bytes);
        }

        @Override
        protected byte[] engineGenerateSeed(int length) {
            return new byte[length];
        }

        @Override
        protected void engineSetSeed(byte[] seed) {}
    }
}
