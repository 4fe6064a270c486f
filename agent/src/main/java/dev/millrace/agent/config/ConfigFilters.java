package dev.millrace.agent.config;

import dev.millrace.api.Threads;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.storage.hadoop.CredentialStore;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Flume's three config filters. */
public final class ConfigFilters {
    private static final int MAX_OUTPUT = 1 << 20;

    private static final Setting<String> COMMAND = Setting.text(
                    "command", "The program and its arguments, split on blanks. The key is added as one more argument.")
            .required();
    private static final Setting<Charset> CHARSET = Setting.of(
                    "charset", ValueType.CHARSET, "The charset of its output.")
            .byDefault("UTF-8");
    private static final Setting<Duration> TIMEOUT =
            Setting.of("timeout", ValueType.SECONDS, "How long it may take.").byDefault(60);
    private static final Setting<String> PROVIDERS = Setting.text(
                    "credential.provider.path", "The providers, such as `jceks://file/etc/millrace/secrets.jceks`.")
            .required();
    private static final Setting<String> PASSWORD_FILE = Setting.text(
            "credstore.java-keystore-provider.password-file",
            "The name of a file in `--conf` with the store's password. `HADOOP_CREDSTORE_PASSWORD` wins over it.");

    public static final ComponentType<ConfigFilter> ENVIRONMENT = new ComponentType<>(
            ConfigFilter.class,
            List.of("env", "org.apache.flume.configfilter.EnvironmentVariableConfigFilter"),
            "Gives the environment variable that the key names.",
            List.of(),
            settings -> key -> Optional.ofNullable(System.getenv(key))
                    .orElseThrow(() -> new IOException("the environment has no such variable")));

    public static final ComponentType<ConfigFilter> EXTERNAL = new ComponentType<>(
            ConfigFilter.class,
            List.of("external", "org.apache.flume.configfilter.ExternalProcessConfigFilter"),
            "Runs a program, and gives the first line of its output.",
            List.of(COMMAND, CHARSET, TIMEOUT),
            settings -> key -> run(settings, key));

    public static final ComponentType<ConfigFilter> HADOOP = new ComponentType<>(
            ConfigFilter.class,
            List.of("hadoop", "org.apache.flume.configfilter.HadoopCredentialStoreConfigFilter"),
            "Gives an entry of a Hadoop credential store.",
            List.of(PROVIDERS, PASSWORD_FILE),
            settings -> key -> CredentialStore.find(settings.get(PROVIDERS), settings.find(PASSWORD_FILE), key)
                    .orElseThrow(() -> new IOException("the store does not exist, or has no such alias")));

    private ConfigFilters() {}

    /** The program's standard error is discarded, since it may quote the secret. */
    private static String run(Settings settings, String key) throws IOException {
        List<String> command = new ArrayList<>(List.of(settings.get(COMMAND).split("\\s+", -1)));
        command.add(key);
        if (command.get(0).matches("\\w+=.*")) {
            throw new IOException("the command begins with a variable, which needs a shell; put it into a script");
        }
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        FutureTask<String> line = new FutureTask<>(() -> firstLine(process, settings.get(CHARSET)));
        Threads.daemon("config filter", line).start();
        try {
            return line.get(settings.get(TIMEOUT).toSeconds(), TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            throw new IOException("the command did not end within "
                    + settings.get(TIMEOUT).toSeconds() + " s; raise the filter's timeout");
        } catch (ExecutionException e) {
            throw new IOException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while the command ran");
        } finally {
            if (process.isAlive()) {
                List<ProcessHandle> children = process.descendants().toList();
                process.destroyForcibly();
                children.forEach(ProcessHandle::destroyForcibly);
            }
        }
    }

    private static String firstLine(Process process, Charset charset) throws IOException, InterruptedException {
        process.getOutputStream().close();
        byte[] output = process.getInputStream().readNBytes(MAX_OUTPUT + 1);
        if (output.length > MAX_OUTPUT) {
            throw new IOException("the command printed more than " + MAX_OUTPUT + " bytes");
        }
        if (process.waitFor() != 0) {
            throw new IOException(
                    "the command ended with status " + process.exitValue() + "; run it by hand to see why");
        }
        try {
            return charset.newDecoder()
                    .decode(ByteBuffer.wrap(output))
                    .toString()
                    .lines()
                    .findFirst()
                    .orElseThrow(() -> new IOException("the command printed nothing"));
        } catch (CharacterCodingException e) {
            throw new IOException("the command's output is not " + charset + "; set the filter's charset");
        }
    }
}
