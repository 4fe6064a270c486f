package dev.millrace.agent.interceptor;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Interceptor;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.function.Function;

/** The interceptors that set one header to one value for a whole batch. */
public final class HeaderInterceptors {
    private static final Setting<Boolean> PRESERVE =
            Setting.flag("preserveExisting", false, "Whether an event keeps the value that it has.");
    private static final Setting<Boolean> PRESERVE_STATIC = PRESERVE.byDefault(true);
    private static final Setting<String> TIMESTAMP_HEADER =
            Setting.text("headerName", "The header.").formerly("header").byDefault("timestamp");
    private static final Setting<String> HOST_HEADER =
            Setting.text("hostHeader", "The header.").byDefault("host");
    private static final Setting<Boolean> USE_IP =
            Setting.flag("useIP", true, "Whether to give the address instead of the full name.");
    private static final Setting<String> KEY =
            Setting.text("key", "The header.").byDefault("key");
    private static final Setting<String> VALUE =
            Setting.text("value", "Its value.").byDefault("value");

    public static final ComponentType<Interceptor> TIMESTAMP = new ComponentType<>(
            Interceptor.class,
            List.of("timestamp", "org.apache.flume.interceptor.TimestampInterceptor$Builder"),
            "Sets a header to the time of arrival, in epoch milliseconds.",
            List.of(TIMESTAMP_HEADER, PRESERVE),
            settings -> setting(
                    settings.get(TIMESTAMP_HEADER), settings.get(PRESERVE), batch -> Long.toString(batch.arrival())));

    public static final ComponentType<Interceptor> HOST = new ComponentType<>(
            Interceptor.class,
            List.of("host", "org.apache.flume.interceptor.HostInterceptor$Builder"),
            "Sets a header to this host's address or name.",
            List.of(HOST_HEADER, USE_IP, PRESERVE),
            HeaderInterceptors::host);

    public static final ComponentType<Interceptor> STATIC = new ComponentType<>(
            Interceptor.class,
            List.of("static", "org.apache.flume.interceptor.StaticInterceptor$Builder"),
            "Sets a header to a fixed value.",
            List.of(KEY, VALUE, PRESERVE_STATIC),
            settings -> fixed(settings.get(KEY), settings.get(PRESERVE_STATIC), settings.get(VALUE)));

    private HeaderInterceptors() {}

    private static Interceptor host(Settings settings) {
        try {
            InetAddress self = InetAddress.getLocalHost();
            return fixed(
                    settings.get(HOST_HEADER),
                    settings.get(PRESERVE),
                    settings.get(USE_IP) ? self.getHostAddress() : self.getCanonicalHostName());
        } catch (UnknownHostException e) {
            settings.warn("type", "sets no header, since this host's own name does not resolve");
            return (batch, context) -> batch;
        }
    }

    private static Interceptor fixed(String header, boolean preserve, String value) {
        return setting(header, preserve, batch -> value);
    }

    private static Interceptor setting(String header, boolean preserve, Function<Batch, String> value) {
        return new Editing(name -> name.equals(header) && !preserve, (batch, context) -> {
            HeaderValues column = HeaderValues.of(value.apply(batch));
            return preserve ? batch.withDefaultHeader(header, column) : batch.withHeader(header, column);
        });
    }
}
