package dev.millrace.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.load.SeekableStream;
import dev.millrace.storage.Location;
import dev.millrace.storage.ObjectStore;
import dev.millrace.storage.PendingUpload;
import dev.millrace.storage.Requests;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.Upload;
import dev.millrace.storage.UploadStore;
import dev.millrace.storage.UploadStore.Outcome;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.S3Server;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class S3StoreTest {
    private final S3Server server = S3Server.shared();
    private final String name = Scratch.name();
    private final String base = "/" + name;
    private ObjectStore store;

    @BeforeEach
    void open() throws IOException {
        store = open(Map.of());
    }

    private static ObjectStore open(Map<String, String> settings) throws IOException {
        return Stores.open(
                Location.parse("s3a://lake").root(), StoreOptions.DEFAULT.withS3(settings), ObjectStore.class);
    }

    @AfterEach
    void close() throws IOException {
        store.close();
    }

    private PendingUpload upload(String file, byte[] bytes) throws IOException {
        Upload upload = store.upload(base, base + "/" + file);
        upload.write(bytes);
        upload.close();
        return upload.await();
    }

    @Test
    void anUploadInSeveralPartsAppearsWholeAndCanBeReadInRanges() throws IOException {
        byte[] bytes = new byte[17 << 20];
        new Random(1).nextBytes(bytes);
        PendingUpload upload = upload("a b+%20ü", bytes);
        assertThat(upload.parts()).hasSize(3);
        assertThat(store.children(base)).isEmpty();
        assertThat(store.unfinished(base))
                .extracting(UploadStore.Unfinished::name)
                .containsExactly("a b+%20ü");
        assertThat(store.complete(PendingUpload.of(upload.texts()), false)).isEqualTo(Outcome.COMPLETED);
        assertThat(store.unfinished(base)).isEmpty();
        assertThat(store.list(base)).containsExactly("a b+%20ü");
        try (SeekableStream in = store.openToRead(upload.path())) {
            assertThat(Arrays.mismatch(in.readAllBytes(), bytes)).isEqualTo(-1);
            in.seek(9_000_000);
            assertThat(in.readNBytes(10)).isEqualTo(Arrays.copyOfRange(bytes, 9_000_000, 9_000_010));
        }
    }

    @Test
    void partsStayWithinTheLimitsOfS3() {
        assertThat(S3Upload.partSize(0)).isGreaterThanOrEqualTo(5L << 20);
        assertThat(S3Upload.partSize(9999)).isLessThanOrEqualTo(5L << 30);
        assertThat(IntStream.range(0, 10_000).mapToLong(S3Upload::partSize).sum())
                .isGreaterThan(5L << 40);
    }

    @Test
    void completingKnowsItsOwnObjectFromAnothersAndFromNone() throws IOException {
        PendingUpload first = upload("a", new byte[] {1});
        PendingUpload second = upload("a", new byte[] {1});
        PendingUpload aborted = upload("b", new byte[0]);
        store.abort(new UploadStore.Unfinished(aborted.path(), aborted.id()));
        server.link().loseAnswerTo("CompleteMultipartUpload");
        assertThat(store.complete(first, false)).isEqualTo(Outcome.COMPLETED);
        assertThat(server.link().hasStruck()).isTrue();
        assertThat(store.complete(first, false)).isEqualTo(Outcome.COMPLETED);
        assertThat(store.complete(second, false)).isEqualTo(Outcome.TAKEN);
        assertThat(store.complete(aborted, false)).isEqualTo(Outcome.MISSING);
    }

    @ParameterizedTest
    @CsvSource({"200, InternalError", "503, SlowDown"})
    void throttlingAndAnErrorInsideASuccessAreRetried(int status, String code) throws IOException {
        PendingUpload upload = upload("a", new byte[] {1});
        server.link().intercept("uploadId=", status, "<Error><Code>" + code + "</Code></Error>");
        assertThat(store.complete(upload, false)).isEqualTo(Outcome.COMPLETED);
        assertThat(server.link().hasStruck()).isTrue();
        assertThat(server.bytes(name + "/a")).containsExactly(1);
    }

    @Test
    void aSuccessThatBreaksOffCompletesNothing() throws IOException {
        PendingUpload upload = upload("a", new byte[] {1});
        server.link().intercept("uploadId=", 200, "");
        assertThatThrownBy(() -> store.complete(upload, false)).isInstanceOf(IOException.class);
        assertThat(store.complete(upload, false)).isEqualTo(Outcome.COMPLETED);
    }

    @Test
    void ofManyConditionalWritesOneWins() throws IOException {
        assertThat(store.checksConditions(base)).isTrue();
        try (Requests requests = new Requests()) {
            for (int round = 0; round < 3; round++) {
                Optional<String> tag = store.readVersion(base + "/x").map(ObjectStore.Version::tag);
                List<String> texts = Events.numbers(4 * round, 4 * round + 4);
                assertThat(requests.map(texts, text -> store.writeIf(base + "/x", tag, text.getBytes(UTF_8))))
                        .containsOnlyOnce(true);
            }
        }
    }

    @Test
    void listingsGoBeyondOnePage() throws IOException {
        try (Requests requests = new Requests()) {
            requests.forEach(Events.numbers(0, 1005), number -> server.put(name + "/in/" + number, ""));
        }
        assertThat(store.children(base + "/in")).hasSize(1005);
        assertThat(store.children(base + "/in", "100")).hasSize(6);
        assertThat(store.search(base, file -> file.endsWith("7"))).hasSize(100);
        assertThat(store.children(base)).singleElement().matches(Store.Child::isFolder);
    }

    @Test
    void aReaderNeverMixesTwoVersions() throws IOException {
        server.put(name + "/a", "first");
        try (SeekableStream in = store.openToRead(base + "/a")) {
            server.put(name + "/a", "other");
            assertThatThrownBy(in::read).hasMessageContaining("was replaced or deleted while it was read");
        }
    }

    @Test
    void encryptionIsAskedForOrRefused() throws IOException {
        Map<String, String> ownKey =
                Map.of("server-side-encryption-algorithm", "SSE-C", "encryption.key", "A".repeat(43) + "=");
        try (ObjectStore encrypting = open(ownKey)) {
            try (OutputStream out = encrypting.create(base + "/a")) {
                out.write(7);
            }
            assertThat(encrypting.read(base + "/a", 9)).containsExactly(7);
        }
        assertThatThrownBy(() -> store.read(base + "/a", 9)).isInstanceOf(IOException.class);
        assertThat(ObjectHeaders.of(new S3Settings(
                                "b",
                                Map.of(
                                        "encryption.algorithm",
                                        "SSE-KMS",
                                        "encryption.key",
                                        "k",
                                        "acl.default",
                                        "BucketOwnerFullControl")))
                        .toCreate())
                .isEqualTo(Map.of(
                        "x-amz-server-side-encryption",
                        List.of("aws:kms"),
                        "x-amz-server-side-encryption-aws-kms-key-id",
                        List.of("k"),
                        "x-amz-acl",
                        List.of("bucket-owner-full-control")));
        assertThatThrownBy(() -> open(Map.of("encryption.algorithm", "CSE-KMS")))
                .hasMessageContaining("not supported");
    }

    @Test
    void aWrongKeyOrBucketIsAnErrorWithoutSecrets() throws IOException {
        try (ObjectStore denied = open(Map.of("access.key", S3Server.KEY, "secret.key", "QQQQ"));
                Store missing = Stores.open("s3://missing", StoreOptions.DEFAULT)) {
            assertThatThrownBy(() -> denied.children(base))
                    .hasMessageContaining("cannot list s3://lake" + base)
                    .hasMessageNotContaining("QQQQ")
                    .hasNoCause();
            assertThatThrownBy(() -> missing.find("/a")).hasMessageContaining("NoSuchBucket");
        }
    }
}
