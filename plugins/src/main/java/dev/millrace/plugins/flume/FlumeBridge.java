package dev.millrace.plugins.flume;

import dev.millrace.api.Failures;
import dev.millrace.api.Interceptor;
import dev.millrace.api.TimedCalls;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.config.Secrets;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.sink.Serializer;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.source.ChannelSelector;
import dev.millrace.api.source.FileDeserializer;
import dev.millrace.api.source.HttpHandler;
import dev.millrace.api.source.Source;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.flume.conf.Configurables;
import org.apache.flume.serialization.EventDeserializer;
import org.apache.flume.source.http.HTTPSourceHandler;

/** Makes component types of classes that were compiled against Flume. */
public final class FlumeBridge implements Plugin {
    private static final List<Class<?>> KINDS = List.of(
            Interceptor.class,
            Serializer.class,
            Source.class,
            Sink.class,
            ChannelSelector.class,
            HttpHandler.class,
            FileDeserializer.class);

    /** Makes a configured instance of a user's class. */
    interface Instances<F> {
        F create() throws ReflectiveOperationException;
    }

    @Override
    public List<ComponentType<?>> types() {
        return List.of();
    }

    @Override
    public <T> Optional<ComponentType<T>> resolve(Class<T> kind, String name) {
        if (!KINDS.contains(kind)) {
            return Optional.empty();
        }
        return Optional.of(new ComponentType<>(
                kind,
                List.of(name),
                "A Flume plugin.",
                List.of(Setting.ANY),
                settings -> kind.cast(setUp(
                        name,
                        settings,
                        () -> adapt(kind, FlumeBridge.class.getClassLoader().loadClass(name), settings)))));
    }

    /** Runs a plugin's code while the config is read, and reports a failure as an error in the config. */
    private static <T> T setUp(String name, Settings settings, Callable<T> work) {
        try {
            return inPluginContext(work);
        } catch (Exception | LinkageError e) {
            throw settings.invalid(
                    Settings.TYPE,
                    "the plugin " + name + " cannot be used: "
                            + Secrets.hide(describe(e), Secrets.valuesIn(settings.node())));
        }
    }

    private static Object adapt(Class<?> kind, Class<?> type, Settings settings) throws ReflectiveOperationException {
        Map<String, String> keys = settings.asMap();
        if (kind == Interceptor.class) {
            return new FlumeInterceptor(instances(type, org.apache.flume.interceptor.Interceptor.Builder.class, keys)
                    .create()
                    .build());
        }
        if (kind == Serializer.class) {
            return new FlumeSerializer(
                    instances(type, org.apache.flume.serialization.EventSerializer.Builder.class, keys)
                            .create(),
                    keys);
        }
        if (kind == FileDeserializer.class) {
            return new FlumeDeserializer(
                    instances(type, EventDeserializer.Builder.class, keys).create(), keys);
        }
        if (kind == HttpHandler.class) {
            return new FlumeHandler(
                    instances(type, HTTPSourceHandler.class, keys).create());
        }
        if (kind == ChannelSelector.class) {
            var selector = subclass(type, org.apache.flume.ChannelSelector.class);
            return (ChannelSelector)
                    channels -> setUp(type.getName(), settings, () -> new FlumeSelector(selector, keys, channels));
        }
        if (kind == Source.class) {
            var sources = instances(type, org.apache.flume.Source.class, keys);
            sources.create();
            return (Source) context -> new FlumeSource(call(sources::create), context);
        }
        var sinks = instances(type, org.apache.flume.Sink.class, keys);
        sinks.create();
        return (Sink) context -> new FlumeSink(call(sinks::create), context);
    }

    private static <F> Instances<F> instances(Class<?> type, Class<F> expected, Map<String, String> keys) {
        Class<? extends F> checked = subclass(type, expected);
        return () -> {
            F instance = checked.getConstructor().newInstance();
            Configurables.configure(instance, new org.apache.flume.Context(keys));
            return instance;
        };
    }

    private static <F> Class<? extends F> subclass(Class<?> type, Class<F> expected) {
        if (!expected.isAssignableFrom(type)) {
            throw new IllegalArgumentException("it does not implement " + expected.getName()
                    + (expected.getSimpleName().equals("Builder") ? "; name its builder, as in CLASS$Builder" : ""));
        }
        return type.asSubclass(expected);
    }

    static String describe(Throwable failure) {
        return failure instanceof NoClassDefFoundError
                ? "it needs " + failure.getMessage() + "; put that jar into its libext folder"
                : Failures.describe(failure);
    }

    /** Runs code with the plugins' class loader as the thread's, through which libraries find a plugin's classes. */
    static <T> T inPluginContext(Callable<T> work) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(FlumeBridge.class.getClassLoader());
        try {
            return work.call();
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    /** Runs plugin code, and turns any exception into an {@link IOException}, on which the runtime restarts the component. */
    static <T> T call(Callable<T> work) throws IOException {
        try {
            return inPluginContext(work);
        } catch (Exception e) {
            throw e instanceof IOException failure ? failure : new IOException(e);
        }
    }

    /** Works like {@link #call}, for code without a result. */
    static void run(TimedCalls.Action work) throws IOException {
        call(() -> {
            work.run();
            return true;
        });
    }

    /** Gives the reason for a dead letter. It names only the exception's class, since a message often quotes the event. */
    static String reason(Throwable failure) {
        return "a plugin threw " + failure.getClass().getName();
    }
}
