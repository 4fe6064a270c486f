package dev.millrace.plugins.embulk;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Failures;
import dev.millrace.api.config.Secrets;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.BadDataException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.embulk.spi.DataException;
import org.embulk.spi.HostSession;
import org.slf4j.MDC;

/**
 * The instance of a plugin that one part of a config names. Its methods run plugin code as Embulk would, and turn what
 * that throws into the loader's failures, without the secrets of the config.
 *
 * @param title names the plugin in messages
 */
record HostedPlugin<P>(String title, P instance, Settings options, HostSession session) {
    /** The log lets every warning of a thread through while it has this mark, since plugins report dropped rows there. */
    private static final String LOG_MARK = "plugin";

    /** Plugin code without a result. */
    interface Action {
        void run() throws Exception;
    }

    static HostedPlugin<Object> load(String title, PluginJars jars, Settings options) throws IOException {
        PluginLoader loader = PluginLoader.of(jars.jars());
        HostedPlugin<Object> loading = new HostedPlugin<>(title, loader, options, HostSession.RUN);
        Object instance = loading.call(
                loader,
                () -> loader.loadClass(jars.mainClass()).getConstructor().newInstance());
        return new HostedPlugin<>(title, instance, options, HostSession.RUN);
    }

    <Q> HostedPlugin<Q> as(Class<Q> contract) throws IOException {
        if (!contract.isInstance(instance)) {
            throw new IOException(title + " does not implement " + contract.getName());
        }
        return new HostedPlugin<>(title, contract.cast(instance), options, session);
    }

    HostedPlugin<P> forPurpose(Input.Purpose purpose) {
        return new HostedPlugin<>(
                title, instance, options, purpose == Input.Purpose.PREVIEW ? HostSession.PREVIEW : session);
    }

    ConfigTree config() {
        return ConfigTree.copyOf(options.node().plain());
    }

    void run(Action action) throws IOException {
        call(() -> {
            action.run();
            return true;
        });
    }

    <T> T call(Callable<T> work) throws IOException {
        return call(instance.getClass().getClassLoader(), work);
    }

    private <T> T call(ClassLoader loader, Callable<T> work) throws IOException {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        boolean isOutermost = MDC.get(LOG_MARK) == null;
        thread.setContextClassLoader(loader);
        MDC.put(LOG_MARK, "true");
        session.install();
        try {
            return work.call();
        } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
            throw translate(e);
        } finally {
            thread.setContextClassLoader(before);
            if (isOutermost) {
                MDC.remove(LOG_MARK);
            }
        }
    }

    private IOException translate(Throwable thrown) {
        List<Throwable> causes = Failures.causes(thrown).toList();
        for (Throwable cause : causes) {
            if (cause instanceof Callbacks.Failed own) {
                return requireNonNull(own.getCause());
            }
        }
        String reason = Secrets.hide(describe(causes), Secrets.valuesIn(options.node()));
        if (causes.stream().anyMatch(org.embulk.config.ConfigException.class::isInstance)) {
            throw options.problems().error(options.origin(Settings.TYPE), title + " refuses its options: " + reason);
        }
        IOException failure = causes.stream().anyMatch(DataException.class::isInstance)
                ? new BadDataException(title + " cannot read its data: " + reason)
                : new IOException(title + " failed: " + reason);
        // The cause itself is left out, because its message may quote a secret.
        failure.setStackTrace(causes.get(causes.size() - 1).getStackTrace());
        return failure;
    }

    private static String describe(List<Throwable> causes) {
        Throwable root = causes.get(causes.size() - 1);
        if (!(root instanceof ClassNotFoundException)) {
            return Failures.describe(causes.get(0));
        }
        String missing = String.valueOf(root.getMessage());
        return "it needs the class " + missing
                + (missing.matches("(org\\.embulk\\.(spi|config|exec|plugin)|com\\.google\\.(inject|common))\\..*")
                        ? ", which only Embulk 0.9 and 0.10 have. Use a version of the plugin that is built for Embulk 0.11"
                        : ", which none of its jars has");
    }
}
