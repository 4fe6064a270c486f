package dev.millrace.bulk.run;

import dev.millrace.api.WorkingFolder;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Shipper;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.SchemaData;
import dev.millrace.records.json.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What the coordinator tells each {@link ClusterWorker} of a job. It holds the config, and so its secrets; it is never stored.
 *
 * @param files for the sections {@code in} and {@code out}, the keys that name a local file, with its shipped path
 * @param plugins what each plugin shares, by the name of its class
 * @param properties the system properties by which an executor acts as the command does
 * @param input what the plan shares
 * @param job is empty while the plan is surveyed
 * @param output what the output shares
 */
record WorkerContext(
        Node.Mapping config,
        Data files,
        Data plugins,
        Data properties,
        boolean incremental,
        Data input,
        Optional<Output.Job> job,
        Data output) {
    /** The variables from which the AWS SDK and Hadoop take an identity and an address, with the properties that they read in their place. */
    private static final Map<String, String> IDENTITY = Map.of(
            "AWS_ACCESS_KEY_ID",
            "aws.accessKeyId",
            "AWS_SECRET_ACCESS_KEY",
            "aws.secretAccessKey",
            "AWS_SESSION_TOKEN",
            "aws.sessionToken",
            "AWS_REGION",
            "aws.region",
            "AWS_ENDPOINT_URL",
            "aws.endpointUrl",
            "AWS_ENDPOINT_URL_S3",
            "aws.endpointUrlS3",
            "HADOOP_USER_NAME",
            "HADOOP_USER_NAME");

    /** Describes this process, and ships the files that its config needs. */
    static WorkerContext capture(
            LoadConfig load, Shipper shipper, boolean incremental, Data input, Optional<Output.Job> job, Data output)
            throws IOException {
        Settings config = load.options();
        Data files = Data.NONE
                .with(LoadConfig.IN.key(), ship(config.section(LoadConfig.IN), Input.class, shipper))
                .with(LoadConfig.OUT.key(), ship(config.section(LoadConfig.OUT), Output.class, shipper));
        Data plugins = Data.NONE;
        for (Plugin plugin : config.registry().plugins()) {
            plugins = plugins.with(plugin.getClass().getName(), plugin.share(shipper));
        }
        Map<String, String> properties = new HashMap<>();
        properties.put(WorkingFolder.PROPERTY, WorkingFolder.resolve("").toString());
        properties.put("HADOOP_USER_NAME", System.getProperty("user.name"));
        IDENTITY.forEach(
                (variable, property) -> Optional.ofNullable(System.getProperty(property, System.getenv(variable)))
                        .ifPresent(value -> properties.put(property, value)));
        return new WorkerContext(config.node(), files, plugins, new Data(properties), incremental, input, job, output);
    }

    private static Data ship(Settings section, Class<?> kind, Shipper shipper) throws IOException {
        Data shipped = Data.NONE;
        for (Setting<?> setting : section.type(kind, Settings.TYPE).settings()) {
            if (!setting.files().equals(Setting.FileFinder.NONE) && section.isSet(setting)) {
                shipped = shipped.with(setting.key(), shipper.ship(WorkingFolder.resolve(section.text(setting.key()))));
            }
        }
        return shipped;
    }

    /** Makes this process act as the coordinator's does, and returns the config with the shipped files in place of local ones. */
    LoadConfig install(Path shipped, Consumer<Problems.Problem> warnings) {
        properties.values().keySet().forEach(key -> System.setProperty(key, properties.text(key)));
        Registry registry = Registry.load();
        registry.plugins()
                .forEach(plugin -> plugin.adopt(plugins.data(plugin.getClass().getName()), shipped));
        Node.Mapping local = config;
        for (String section : files.values().keySet()) {
            for (String key : files.data(section).values().keySet()) {
                String path = shipped.resolve(files.data(section).text(key)).toString();
                local = local.merge(Node.of(Map.of(section, Map.of(key, path)), config.origin()));
            }
        }
        return new LoadConfig(Settings.tree(local, registry, warnings));
    }

    String encode() {
        return Json.text(Data.NONE
                .with("config", NodeData.encode(config))
                .with("files", files)
                .with("plugins", plugins)
                .with("properties", properties)
                .with("purpose", TaskRunner.purpose(incremental).name())
                .with("input", input)
                .with(
                        "job",
                        job.map(known -> Data.NONE
                                        .with(
                                                "columns",
                                                SchemaData.encode(known.schema().fields()))
                                        .with("tasks", known.tasks())
                                        .with("owner", known.owner()))
                                .orElse(null))
                .with("output", output)
                .values());
    }

    static WorkerContext decode(String text) {
        Data data = Data.of(Json.parse(text));
        boolean incremental = data.text("purpose").equals(Input.Purpose.INCREMENTAL_RUN.name());
        Optional<Output.Job> job = Optional.of(data.data("job"))
                .filter(known -> !known.isEmpty())
                .map(known -> new Output.Job(
                        SchemaData.decode(known.list("columns")),
                        (int) known.number("tasks"),
                        known.text("owner"),
                        incremental));
        return new WorkerContext(
                (Node.Mapping) NodeData.decode(data.data("config")),
                data.data("files"),
                data.data("plugins"),
                data.data("properties"),
                incremental,
                data.data("input"),
                job,
                data.data("output"));
    }
}
