package dev.millrace.spark.remote;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.spark.SparkFiles;
import org.jspecify.annotations.Nullable;

/** Keeps an executor's copy of Millrace, and the worker of each job, from one task to the next. */
final class Workers {
    private static final Map<Long, BiFunction<String, Integer, byte[]>> BY_JOB = new HashMap<>();
    private static @Nullable ClassLoader millrace;

    private Workers() {}

    static byte[] call(long job, Link.Worker worker, String request, int threads) {
        Thread thread = Thread.currentThread();
        ClassLoader sparks = thread.getContextClassLoader();
        try {
            return enter(job, worker).apply(request, threads);
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException("Millrace cannot be loaded on this executor", e);
        } finally {
            thread.setContextClassLoader(sparks);
        }
    }

    /** Makes Millrace's class loader the thread's, and returns the job's worker. */
    @SuppressWarnings("unchecked") // The worker's class implements exactly this function.
    private static synchronized BiFunction<String, Integer, byte[]> enter(long job, Link.Worker worker)
            throws IOException, ReflectiveOperationException {
        Path files = Path.of(SparkFiles.getRootDirectory()).toAbsolutePath();
        if (millrace == null) {
            List<URL> urls = new ArrayList<>();
            for (String entry : worker.classPath()) {
                urls.add(files.resolve(entry).toUri().toURL());
            }
            // Spark has read its own log's settings by now. Without ours, Millrace's copy of Log4j would drop warnings.
            System.getProperties().putIfAbsent("log4j2.configurationFile", "classpath:millrace-log4j2.xml");
            millrace = new URLClassLoader("millrace", urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        }
        Thread.currentThread().setContextClassLoader(millrace);
        BiFunction<String, Integer, byte[]> function = BY_JOB.get(job);
        if (function == null) {
            function = (BiFunction<String, Integer, byte[]>) millrace.loadClass(worker.className())
                    .getConstructor(String.class, Path.class)
                    .newInstance(worker.context(), files);
            BY_JOB.put(job, function);
        }
        return function;
    }
}
