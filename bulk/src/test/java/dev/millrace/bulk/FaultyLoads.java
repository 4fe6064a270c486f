package dev.millrace.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.bulk.output.FileOutput;
import dev.millrace.storage.Location;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatingStore;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;

/** The base of tests whose file output works on a real store, but can fail or crash before any change to it. */
abstract class FaultyLoads extends Loads {
    private static final Set<String> CHANGES = Set.of("create", "rename", "delete", "syncNames");
    private static final Set<String> WITHOUT_IO = Set.of("root", "absolute", "close");

    /** Ends a run as a kill would: nothing catches it, and the store takes no further call. */
    static final class Crash extends Error {}

    /** Sees each step, as the name of the call and its arguments, before it is taken. */
    interface Fault {
        void before(String step) throws IOException;
    }

    interface Run {
        void run() throws IOException;
    }

    volatile Fault fault = step -> {};
    private volatile boolean crashed;

    @BeforeEach
    void useFaultyStores() {
        register(FileOutput.type(this::open));
    }

    private TruncatingStore open(String root) throws IOException {
        TruncatingStore store = Stores.open(root, StoreOptions.DEFAULT, TruncatingStore.class);
        return (TruncatingStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {TruncatingStore.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("publish")) {
                        if (root.equals(Location.LOCAL)) {
                            Files.createDirectories(
                                    Path.of((String) arguments[1]).getParent());
                        }
                        return InvocationHandler.invokeDefault(
                                proxy, method, arguments); // It is a rename, and is seen as one.
                    }
                    if (crashed && !WITHOUT_IO.contains(method.getName())) {
                        throw new Crash();
                    }
                    if (CHANGES.contains(method.getName())) {
                        fault.before(method.getName() + (arguments == null ? "" : " " + List.of(arguments)));
                    }
                    if (method.getName().equals("rename") && root.equals(Location.LOCAL)) {
                        crashInsideRename(Path.of((String) arguments[0]), Path.of((String) arguments[1]));
                    }
                    try {
                        return method.invoke(store, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    /** A local rename links and then unlinks, so a crash can leave both names. */
    private void crashInsideRename(Path from, Path to) throws IOException {
        try {
            fault.before("unlink");
        } catch (Crash crash) {
            if (Files.notExists(to)) {
                Files.createLink(to, from);
            }
            throw crash;
        }
    }

    /** Runs until the first step that matches, and says whether there was one. */
    boolean crashAt(Predicate<String> isLast, Run run) throws IOException {
        fault = step -> {
            if (isLast.test(step)) {
                crashed = true;
                throw new Crash();
            }
        };
        try {
            run.run();
            assertThat(crashed).as("a crash was swallowed").isFalse();
            return false;
        } catch (Crash expected) {
            return true;
        } finally {
            crashed = false;
            fault = step -> {};
        }
    }

    /** Matches that step, counted from 0 at the first that a commit takes: the creation of its lock. */
    static Predicate<String> commitStep(int number) {
        AtomicInteger next = new AtomicInteger();
        return step -> (next.get() > 0 || step.matches("create .*-lock-.*")) && next.getAndIncrement() == number;
    }

    static Predicate<String> renameTo(String name) {
        return step -> step.startsWith("rename") && step.endsWith("/" + name + "]");
    }
}
