package dev.millrace.wire.tls;

import dev.millrace.api.Failures;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** One end of TLS, made from Flume's keys. A client verifies the server's certificate and its name. */
public record Tls(SSLContext context, SSLParameters parameters) {
    private static final Setting<Boolean> ENABLED =
            Setting.flag("ssl", false, "Whether to use TLS.").formerly("enableSSL");
    private static final KeyStoreSettings KEYS = KeyStoreSettings.named(
            "keystore", "keyStore", "The file with this end's key and certificate.", "keystorePassword");
    private static final KeyStoreSettings TRUST =
            KeyStoreSettings.named("truststore", "trustStore", "The file with the certificates to trust.");
    private static final Setting<Boolean> TRUST_ALL = Setting.flag(
            "trust-all-certs", false, "Whether any server is accepted, whatever its certificate and name.");
    private static final Setting<Boolean> CLIENT_AUTH = Setting.flag(
                    "need-client-auth", false, "Whether senders must show a certificate from the trust store.")
            .formerly("SslContextFactory.needClientAuth");
    private static final Setting<String> INCLUDE_PROTOCOLS =
            Setting.text("include-protocols", "The only protocols to allow, with blanks between them.");
    private static final Setting<String> EXCLUDE_PROTOCOLS =
            Setting.text("exclude-protocols", "Protocols to forbid.").formerly("excludeProtocols");
    private static final Setting<String> INCLUDE_CIPHERS =
            Setting.text("include-cipher-suites", "The only cipher suites to allow.");
    private static final Setting<String> EXCLUDE_CIPHERS =
            Setting.text("exclude-cipher-suites", "Cipher suites to forbid.");

    /** A server's own settings, followed by those for TLS. */
    public static List<Setting<?>> serverSettings(Stream<Setting<?>> own) {
        return settings(own, List.of(ENABLED, CLIENT_AUTH));
    }

    /** A client's own settings, followed by those for TLS. */
    public static List<Setting<?>> clientSettings(Stream<Setting<?>> own) {
        return settings(own, List.of(ENABLED, TRUST_ALL));
    }

    private static List<Setting<?>> settings(Stream<Setting<?>> own, List<Setting<?>> ofThisEnd) {
        List<Setting<?>> all = new ArrayList<>(own.toList());
        all.addAll(ofThisEnd);
        all.addAll(KEYS.settings());
        all.addAll(TRUST.settings());
        all.addAll(List.of(INCLUDE_PROTOCOLS, EXCLUDE_PROTOCOLS, INCLUDE_CIPHERS, EXCLUDE_CIPHERS));
        return all;
    }

    /** Empty unless {@code ssl} is on. */
    public static Optional<Tls> server(Settings settings) {
        if (!isEnabled(settings)) {
            return Optional.empty();
        }
        KeyStore keys = KEYS.load(settings).orElseThrow(() -> settings.invalid(ENABLED, "needs a keystore"));
        if (settings.get(CLIENT_AUTH) && TRUST.load(settings).isEmpty()) {
            throw settings.invalid(CLIENT_AUTH, "needs a truststore");
        }
        Tls tls = create(settings, Optional.of(keys), false);
        tls.parameters.setNeedClientAuth(settings.get(CLIENT_AUTH));
        return Optional.of(tls);
    }

    /** Empty unless {@code ssl} is on, or the address itself asks for TLS. */
    public static Optional<Tls> client(Settings settings, boolean implied) {
        if (!isEnabled(settings) && !implied) {
            return Optional.empty();
        }
        if (settings.get(TRUST_ALL)) {
            settings.warn(TRUST_ALL.key(), "lets anyone on the way pose as the server; name a truststore instead");
        }
        Tls tls = create(settings, KEYS.load(settings), settings.get(TRUST_ALL));
        tls.parameters.setEndpointIdentificationAlgorithm("HTTPS");
        return Optional.of(tls);
    }

    /**
     * Reads {@code ssl} strictly. Other flags read a word such as "yes" as false, which here would silently turn
     * encryption off.
     */
    private static boolean isEnabled(Settings settings) {
        String word = settings.get(Setting.text(ENABLED.key(), ENABLED.about())
                .formerly("enableSSL")
                .byDefault(false));
        if (!word.matches("(?i)true|false")) {
            throw settings.invalid(ENABLED, "write true or false");
        }
        return settings.get(ENABLED);
    }

    private static Tls create(Settings settings, Optional<KeyStore> keys, boolean trustAll) {
        try {
            KeyManager[] own = null;
            if (keys.isPresent()) {
                KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
                factory.init(keys.get(), KEYS.passwordIn(settings));
                own = factory.getKeyManagers();
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(TRUST.load(settings).orElse(null));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(own, trustAll ? new TrustManager[] {new TrustAll()} : trust.getTrustManagers(), null);
            SSLParameters parameters = context.getDefaultSSLParameters();
            parameters.setProtocols(
                    narrow(settings, parameters.getProtocols(), INCLUDE_PROTOCOLS, EXCLUDE_PROTOCOLS, "protocols"));
            parameters.setCipherSuites(
                    narrow(settings, parameters.getCipherSuites(), INCLUDE_CIPHERS, EXCLUDE_CIPHERS, "cipherSuites"));
            return new Tls(context, parameters);
        } catch (GeneralSecurityException e) {
            throw settings.invalid(KEYS.file(), "cannot be used: " + Failures.describe(e));
        }
    }

    private static String[] narrow(
            Settings settings, String[] enabled, Setting<String> include, Setting<String> exclude, String what) {
        List<String> left = new ArrayList<>(List.of(enabled));
        list(settings, include, "include." + what).ifPresent(left::retainAll);
        list(settings, exclude, "exclude." + what).ifPresent(left::removeAll);
        if (left.isEmpty()) {
            throw settings.invalid(
                    settings.isSet(exclude) ? exclude : include, "leaves none of " + String.join(" ", enabled));
        }
        return left.toArray(String[]::new);
    }

    private static Optional<List<String>> list(Settings settings, Setting<String> setting, String name) {
        String property = "flume.ssl." + name;
        String variable = property.toUpperCase(Locale.ROOT).replace('.', '_');
        return find(settings, setting, property, variable).map(names -> List.of(names.split("[\\s,]+", -1)));
    }

    static Optional<String> find(Settings settings, Setting<String> setting, String property, String variable) {
        return settings.isSet(setting)
                ? settings.find(setting)
                : Optional.ofNullable(System.getProperty(property, System.getenv(variable)));
    }

    public SSLEngine serverEngine() {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        engine.setSSLParameters(parameters);
        return engine;
    }

    /** Runs the client's TLS handshake over a connected socket. */
    public Socket secure(Socket plain, String host) throws IOException {
        SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(plain, host, plain.getPort(), true);
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return socket;
    }
}
