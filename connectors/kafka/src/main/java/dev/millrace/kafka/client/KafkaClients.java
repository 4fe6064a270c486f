package dev.millrace.kafka.client;

import dev.millrace.api.UnreachableException;
import java.io.IOException;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.security.JaasContext;

/** Creates Kafka's clients, and translates their exceptions. */
public final class KafkaClients {
    private KafkaClients() {}

    /** Creates a client. The error for a malformed JAAS line omits Kafka's message, which may quote a password. */
    public static <T> T create(Map<String, Object> config, Function<Map<String, Object>, T> constructor)
            throws IOException {
        try {
            return constructor.apply(config);
        } catch (KafkaException e) {
            throw hasMalformedJaasLine(config)
                    ? new IOException(
                            "sasl.jaas.config cannot be read; write MODULE required name=\"value\" ... and end with a semicolon")
                    : new IOException(e);
        }
    }

    private static boolean hasMalformedJaasLine(Map<String, Object> config) {
        try {
            // AbstractConfig resolves the variables of config providers, as a client does.
            Map<String, ?> sasl = new AbstractConfig(new ConfigDef().withClientSaslSupport(), config, false).values();
            if (sasl.get(SaslConfigs.SASL_JAAS_CONFIG) != null) {
                JaasContext.loadClientContext(sasl);
            }
            return false;
        } catch (IllegalArgumentException | KafkaException e) {
            return !(e instanceof ConfigException);
        }
    }

    /** Wraps a client's exception. A timeout becomes an {@link UnreachableException}, since a retry may succeed. */
    public static IOException failure(Throwable cause) {
        return cause instanceof TimeoutException
                ? new UnreachableException(cause.toString(), cause)
                : new IOException(cause);
    }
}
