package dev.millrace.iceberg.sink;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.takeover.FencedException;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.iceberg.Tables;
import dev.millrace.iceberg.catalog.StoreFileIO;
import dev.millrace.testkit.SinkMember;
import dev.millrace.testkit.TakeoverContract;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTSerializers;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A REST catalog compares only a table's snapshot. This one is Iceberg's own request handlers behind a small HTTP server. */
class RestCatalogTest extends TakeoverContract {
    private static final TableIdentifier TABLE = TableIdentifier.of("shop", "orders");

    private final ObjectMapper json = new ObjectMapper();
    private final JdbcCatalog backend = new JdbcCatalog();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicReference<Callable<?>> beforeCommit = new AtomicReference<>();
    private final AtomicBoolean losesAnswer = new AtomicBoolean();
    private HttpServer server;

    @TempDir
    Path folder;

    @BeforeEach
    void startCatalog() throws IOException {
        backend.initialize(
                "backend",
                Map.of(
                        "uri",
                        "jdbc:sqlite:" + folder.resolve("catalog.db"),
                        "warehouse",
                        "file://" + folder,
                        "io-impl",
                        StoreFileIO.class.getName()));
        json.setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
                .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);
        RESTSerializers.registerAll(json);
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(threads);
        server.createContext("/", this::answer);
        server.start();
    }

    @AfterEach
    void stopCatalog() {
        server.stop(0);
        threads.shutdownNow();
        backend.close();
    }

    private void answer(HttpExchange call) throws IOException {
        RESTResponse answer;
        int status = 200;
        try {
            answer = handle(call.getRequestMethod() + " " + call.getRequestURI().getPath(), call.getRequestBody());
        } catch (Exception e) {
            status = e instanceof NoSuchTableException || e instanceof NoSuchNamespaceException
                    ? 404
                    : e instanceof CommitFailedException || e instanceof AlreadyExistsException ? 409 : 500;
            answer = ErrorResponse.builder()
                    .responseCode(status)
                    .withType(e.getClass().getSimpleName())
                    .withMessage(e.toString())
                    .build();
        }
        call.getResponseHeaders().set("Connection", "close");
        call.sendResponseHeaders(status, 0);
        json.writeValue(call.getResponseBody(), answer);
    }

    private RESTResponse handle(String route, InputStream body) throws Exception {
        return switch (route) {
            case "GET /v1/config" -> ConfigResponse.builder().build();
            case "GET /v1/namespaces/shop" -> CatalogHandlers.loadNamespace(backend, TABLE.namespace());
            case "POST /v1/namespaces" ->
                CatalogHandlers.createNamespace(backend, json.readValue(body, CreateNamespaceRequest.class));
            case "POST /v1/namespaces/shop/tables" ->
                CatalogHandlers.createTable(backend, TABLE.namespace(), json.readValue(body, CreateTableRequest.class));
            case "GET /v1/namespaces/shop/tables/orders" ->
                CatalogHandlers.loadTable(backend, TABLE, RESTCatalogProperties.SnapshotMode.ALL);
            case "POST /v1/namespaces/shop/tables/orders" -> commit(json.readValue(body, UpdateTableRequest.class));
            default -> throw new IOException(route);
        };
    }

    private RESTResponse commit(UpdateTableRequest request) throws Exception {
        Callable<?> interference = beforeCommit.getAndSet(null);
        if (interference != null) {
            interference.call();
        }
        RESTResponse answer = CatalogHandlers.updateTable(backend, TABLE, request);
        if (losesAnswer.getAndSet(false)) {
            throw new CommitFailedException("a proxy has sent the request twice");
        }
        return answer;
    }

    private Tables tables() {
        return new Tables(Map.of(
                "type", "rest", "uri", "http://127.0.0.1:" + server.getAddress().getPort()));
    }

    @Override
    protected Sink newSink() throws IOException {
        return tables().sink(folder, OneTableTest.NUMBERS);
    }

    @Override
    protected List<String> delivered() throws IOException {
        return tables().rows(TABLE.toString());
    }

    @Override
    protected List<String> leftovers() throws IOException {
        return tables().unreferenced(TABLE.toString());
    }

    @Test
    void aCommitThatIsOnItsWayWhenItsWriterIsFencedFails() throws Exception {
        SinkMember slow = member().open().deliver(10);
        SinkMember heir = member().open();
        Ownership claim = new Ownership(
                slow.lineage, 1, 0, Ownership.HELD, List.of(slow.asPredecessor()), false, Map.of(), List.of());
        beforeCommit.set(() -> heir.writer.records().orElseThrow().takeOver(List.of(claim)));
        assertThatThrownBy(() -> slow.deliver(10)).isInstanceOf(FencedException.class);
        assertHolds(10);
    }

    @Test
    void aCommitThatIsWronglyReportedAsFailedIsNeitherRepeatedNorUndone() throws Exception {
        SinkMember member = member().open();
        losesAnswer.set(true);
        member.deliver(10).deliver(10);
        assertHolds(20);
    }
}
