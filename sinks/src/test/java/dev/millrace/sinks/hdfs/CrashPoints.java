package dev.millrace.sinks.hdfs;

import dev.millrace.storage.FencingStore;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatableFile;
import dev.millrace.storage.TruncatingStore;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.HashSet;
import java.util.Set;

/** Counts the steps that change a real store or the stored progress, and dies at one of them. */
final class CrashPoints {
    static final class Crash extends IOException {}

    private int left = Integer.MAX_VALUE;

    void crashAfter(int steps) {
        left = steps;
    }

    /** Once dead, it stays dead until it is armed again. */
    void step() throws Crash {
        if (left-- <= 0) {
            throw new Crash();
        }
    }

    Store.Opener<TruncatingStore> stores() {
        return root -> {
            TruncatingStore real = Stores.open(root, StoreOptions.DEFAULT, TruncatingStore.class);
            Set<Object> truncated = new HashSet<>();
            return (TruncatingStore) java.lang.reflect.Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {real instanceof FencingStore ? FencingStore.class : TruncatingStore.class},
                    (proxy, method, arguments) -> {
                        // A caller repeats a truncation while it waits, and that is one step.
                        boolean repeated = method.getName().equals("truncate") && !truncated.add(arguments[0]);
                        if (!repeated
                                && Set.of("create", "publish", "rename", "delete", "truncate", "append")
                                        .contains(method.getName())) {
                            step();
                        }
                        try {
                            Object result = method.invoke(real, arguments);
                            return result instanceof TruncatableFile file ? new TearingFile(file) : result;
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    });
        };
    }

    private final class TearingFile extends TruncatableFile {
        private final TruncatableFile real;

        TearingFile(TruncatableFile real) {
            this.real = real;
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            real.write(bytes, from, length / 2);
            step();
            real.write(bytes, from + length / 2, length - length / 2);
        }

        @Override
        public void sync() throws IOException {
            step();
            real.sync();
        }

        @Override
        public void close() throws IOException {
            step();
            real.close();
        }

        @Override
        public String identity() {
            return real.identity();
        }

        @Override
        public String fingerprint() {
            return real.fingerprint();
        }

        @Override
        public long length() {
            return real.length();
        }

        @Override
        public boolean matches(Store.Entry entry) {
            return real.matches(entry);
        }

        @Override
        public void rollBack(long length, byte[] trailer) throws IOException {
            step();
            real.rollBack(length, trailer);
        }

        @Override
        public void abandon() throws IOException {
            real.abandon();
        }
    }
}
