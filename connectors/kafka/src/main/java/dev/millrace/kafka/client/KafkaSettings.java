package dev.millrace.kafka.client;

import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import dev.millrace.api.config.ValueType;
import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.SslConfigs;

/** The keys that every Kafka component has. */
public final class KafkaSettings {
    private static final Pattern SERVER = Pattern.compile("(\\w+://)?[\\w.:\\[\\]%-]+:\\d{1,5}");

    private static final Pattern JAAS_KEYTAB = Pattern.compile("keyTab\\s*=\\s*\"([^\"]+)\"");
    private static final ValueType<String> SERVERS = ValueType.COMMA_LIST.map(servers -> {
        if (servers.isEmpty()
                || !servers.stream().allMatch(server -> SERVER.matcher(server).matches())) {
            throw new IllegalArgumentException("write HOST:PORT, with commas between several");
        }
        return String.join(",", servers);
    });

    public static final Pattern TOPIC_NAME = Pattern.compile("(?!\\.{1,2}$)[a-zA-Z0-9._-]{1,249}");

    public static final ValueType<String> TOPIC = ValueType.TEXT.map(name -> {
        if (!TOPIC_NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("write a topic name of letters, digits, dots, dashes and underscores");
        }
        return name;
    });

    public static final Setting<String> BOOTSTRAP = Setting.of(
                    "kafka.bootstrap.servers", SERVERS, "The brokers to ask first, as HOST:PORT.")
            .formerly("brokerList")
            .required();
    public static final Setting<String> CONSUMER = passedOn("consumer");
    public static final Setting<String> GROUP = Setting.text(
                    "kafka.consumer.group.id", "The consumer group. Agents in one group share the partitions.")
            .formerly("groupId")
            .byDefault("flume");
    public static final Setting<Boolean> FLUME_FORMAT = Setting.flag(
            "useFlumeEventFormat", false, "Whether each value is a Flume event in Avro, headers included.");
    public static final Setting<String> TOPIC_HEADER =
            Setting.text("topicHeader", "The name of that header.").byDefault("topic");
    public static final Setting<String> ZOOKEEPER =
            Setting.ignored("zookeeperConnect", "Brokers are found through `kafka.bootstrap.servers` alone.");
    public static final Setting<String> MIGRATE =
            Setting.ignored("migrateZookeeperOffsets", "Offsets are read from Kafka alone.");

    private KafkaSettings() {}

    /** Returns a client's bootstrap servers in a normal form, so that those of a source and a sink can be compared. */
    public static Set<String> servers(Map<String, Object> config) {
        return Stream.of(text(config, CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG)
                        .split(",", -1))
                .map(server -> server.replaceFirst("^\\w+://", "").toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }

    public static Setting<String> passedOn(String client) {
        return Setting.text("kafka." + client, "Any setting of Kafka's " + client + ", such as those for SASL and SSL.")
                .with(Setting.Trait.FAMILY)
                .with(Setting.Trait.SECRET)
                .namingFiles(KafkaSettings::credentialFiles);
    }

    private static List<File> credentialFiles(Settings settings, String key) {
        if (key.endsWith(SaslConfigs.SASL_JAAS_CONFIG)) {
            return JAAS_KEYTAB
                    .matcher(settings.text(key))
                    .results()
                    .map(keytab -> new File(keytab.group(1)))
                    .toList();
        }
        return key.endsWith(SslConfigs.SSL_KEYSTORE_LOCATION_CONFIG)
                        || key.endsWith(SslConfigs.SSL_TRUSTSTORE_LOCATION_CONFIG)
                ? Setting.FileFinder.VALUE.find(settings, key)
                : List.of();
    }

    /**
     * Returns the settings that are passed on to a client, after checking each against Kafka's own declaration of it.
     */
    public static Map<String, Object> checked(Settings settings, Setting<String> family, ConfigDef kafka) {
        Map<String, Object> values = new HashMap<>(settings.family(family));
        ConfigException invalid = null;
        for (Map.Entry<String, Object> entry : values.entrySet()) {
            String key = family.key() + "." + entry.getKey();
            var declared = kafka.configKeys().get(entry.getKey());
            if (declared == null) {
                settings.warn(key, "is not a key of Kafka's own" + Spelling.hint(entry.getKey(), kafka.names()));
                continue;
            }
            try {
                check(declared, entry.getValue());
            } catch (IllegalArgumentException e) {
                invalid = settings.invalid(family, key, String.valueOf(e.getMessage()));
            }
        }
        if (invalid != null) {
            throw invalid;
        }
        return values;
    }

    /**
     * Returns the producer's settings unchanged, or throws {@link IllegalArgumentException} if Kafka would refuse a
     * value.
     */
    public static Map<String, String> checkedForProducer(Map<String, String> values) {
        ProducerConfig.configDef().configKeys().forEach((key, declared) -> {
            if (values.containsKey(key)) {
                check(declared, values.get(key));
            }
        });
        return values;
    }

    private static void check(ConfigDef.ConfigKey declared, Object given) {
        try {
            Object value = ConfigDef.parseType(declared.name, given, declared.type);
            if (declared.validator != null) {
                declared.validator.ensureValid(declared.name, value);
            }
        } catch (KafkaException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** Whether a consumer uses the group protocol of Kafka 4 instead of the classic one. */
    public static boolean usesConsumerProtocol(Map<String, Object> config) {
        return text(config, ConsumerConfig.GROUP_PROTOCOL_CONFIG).equalsIgnoreCase("consumer");
    }

    /** Returns a value of a client's config as text. Kafka takes each value either as text or in its own type. */
    public static String text(Map<String, Object> config, String key) {
        return String.valueOf(config.get(key)).trim();
    }
}
