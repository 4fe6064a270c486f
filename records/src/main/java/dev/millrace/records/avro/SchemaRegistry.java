package dev.millrace.records.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Data;
import dev.millrace.api.page.BadValue;
import dev.millrace.records.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** A client of a schema registry's REST API. A schema never changes under its id, so it is fetched once. Thread-safe. */
final class SchemaRegistry {
    static final Setting<String> SETTING = Setting.mapping(
                    "schema_registry",
                    "For a sink's events: the registry's `url`, and its `user` and `password` if it asks for them.")
            .with(Setting.Trait.SECRET);

    private static final Setting<URI> URL =
            Setting.of("url", new ValueType<>("URL", SchemaRegistry::url), "").required();
    private static final Setting<String> USER = Setting.text("user", "");
    private static final Setting<String> PASSWORD = Setting.text("password", "").with(Setting.Trait.SECRET);

    /** The error code for an id that no schema has. A plain 404 may only show that the URL is wrong. */
    private static final long SCHEMA_NOT_FOUND = 40403;

    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int MAX_ANSWER = 8 << 20;
    private static final int MAX_CACHED = 10_000;

    private final URI url;
    private final Optional<String> login;
    private final Map<Integer, Schema> schemas = new ConcurrentHashMap<>();

    SchemaRegistry(Settings parser) {
        Settings options = parser.section(SETTING).check(List.of(URL, USER, PASSWORD));
        url = options.get(URL);
        login = options.find(USER)
                .map(user -> user + ":" + options.find(PASSWORD).orElse(""))
                .or(() -> Optional.ofNullable(url.getUserInfo()));
    }

    private static URI url(String text) {
        try {
            URI url = new URI(text.replaceFirst("/+$", ""));
            if (url.getHost() != null && List.of("http", "https").contains(String.valueOf(url.getScheme()))) {
                return url;
            }
        } catch (URISyntaxException ignored) {
            // Its message would quote a password in the URL.
        }
        throw new IllegalArgumentException("write a URL such as http://registry:8081");
    }

    /**
     * Returns the schema of a record.
     *
     * @throws BadValue if the registry has no Avro record under this id
     * @throws UncheckedIOException if it cannot be asked, so that the event is tried again
     */
    Schema find(int id) {
        Schema known = schemas.get(id);
        return known != null ? known : fetch(id);
    }

    private synchronized Schema fetch(int id) {
        if (schemas.size() >= MAX_CACHED) {
            schemas.clear();
        }
        return schemas.computeIfAbsent(id, any -> {
            try {
                Schema schema = parse(
                        get("/schemas/ids/" + id), new Schema.Parser().setValidateDefaults(false), new HashSet<>());
                if (schema.getType() != Schema.Type.RECORD) {
                    throw new BadValue("the event's schema is not that of a record");
                }
                return schema;
            } catch (IOException e) {
                throw new UncheckedIOException(
                        new IOException("cannot get schema " + id + " from the registry on " + url.getHost(), e));
            } catch (AvroRuntimeException e) {
                throw new BadValue("the event's schema is not valid Avro");
            }
        });
    }

    /** Parses the schemas that one refers to, and then that one. */
    private Schema parse(Data answer, Schema.Parser parser, Set<String> seen) throws IOException {
        if (!answer.findText("schemaType").orElse("AVRO").equals("AVRO")) {
            throw new BadValue("the event's schema is not Avro");
        }
        for (Data reference : answer.list("references")) {
            String subject = URLEncoder.encode(reference.text("subject"), UTF_8).replace("+", "%20");
            String path = "/subjects/" + subject + "/versions/" + reference.number("version");
            if (seen.add(path)) {
                parse(get(path + "?deleted=true"), parser, seen);
            }
        }
        return parser.parse(answer.text("schema"));
    }

    private Data get(String path) throws IOException {
        HttpURLConnection call =
                (HttpURLConnection) URI.create(url + path).toURL().openConnection();
        call.setConnectTimeout(TIMEOUT_MILLIS);
        call.setReadTimeout(TIMEOUT_MILLIS);
        call.setInstanceFollowRedirects(false);
        call.setRequestProperty("Accept", "application/vnd.schemaregistry.v1+json, application/json");
        login.ifPresent(text -> call.setRequestProperty(
                "Authorization", "Basic " + Base64.getEncoder().encodeToString(text.getBytes(UTF_8))));
        int status = call.getResponseCode();
        Data answer = Data.NONE;
        try (InputStream in =
                status < HttpURLConnection.HTTP_BAD_REQUEST ? call.getInputStream() : call.getErrorStream()) {
            answer = in == null ? answer : Data.of(Json.parse(new String(in.readNBytes(MAX_ANSWER), UTF_8)));
        } catch (BadValue ignored) {
            // A proxy's page says no more than its status.
        }
        if (answer.number("error_code") == SCHEMA_NOT_FOUND) {
            throw new BadValue("the registry has no schema with the event's id");
        }
        if (status != HttpURLConnection.HTTP_OK || !answer.has("schema")) {
            throw new IOException("it answered with the status " + status + " and no schema");
        }
        return answer;
    }
}
