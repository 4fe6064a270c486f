package dev.millrace.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A real S3 server on loopback, SeaweedFS, with one bucket. Starting it points the AWS SDK of this JVM at it. */
public final class S3Server implements AutoCloseable {
    public static final String BUCKET = "lake";
    public static final String KEY = "millrace";
    public static final String SECRET = "millrace-secret";

    private static @Nullable S3Server shared;

    private final List<Integer> ownPorts;
    private final Process weed;
    private final FaultyLink link;
    private final S3Client client;

    /** Returns the server of this JVM, or skips the test if there is none to start. */
    public static synchronized S3Server shared() {
        shared = shared != null ? shared : Scratch.forThisJvm(folder -> new S3Server(folder, program()));
        return shared;
    }

    private static Path program() {
        return Installed.require(
                "weed", Path.of(requireNonNullElse(System.getenv("SEAWEEDFS_HOME"), "/opt/seaweedfs"), "bin"));
    }

    private S3Server(Path folder, Path program) throws IOException {
        Files.writeString(folder.resolve("s3.json"), """
            {"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
              "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}""".formatted(KEY, SECRET));
        List<String> command = new ArrayList<>(List.of(
                program.toString(),
                "server",
                "-dir=.",
                "-ip=" + Scratch.LOOPBACK,
                "-ip.bind=" + Scratch.LOOPBACK,
                "-s3",
                "-s3.config=s3.json",
                "-s3.port.iceberg=0",
                "-master.peers=none",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=64",
                "-volume.minFreeSpace=0"));
        ownPorts = Stream.generate(Scratch::port)
                .filter(port -> socketsOf(port).noneMatch(Files::exists))
                .distinct()
                .limit(8)
                .toList();
        Iterator<Integer> ports = ownPorts.iterator();
        int port = 0;
        for (String part : List.of("master", "volume", "filer", "s3")) {
            port = ports.next();
            command.addAll(List.of("-" + part + ".port=" + port, "-" + part + ".port.grpc=" + ports.next()));
        }
        weed = Watchdog.start(new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile()));
        link = new FaultyLink(port);
        properties().forEach(System::setProperty);
        client = S3Client.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder())
                .endpointOverride(URI.create("http://" + Scratch.LOOPBACK + ":" + port))
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .build();
        try {
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .failFast(() -> !weed.isAlive())
                    .until(() -> client.createBucket(request -> request.bucket(BUCKET)) != null);
            await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> put("ready", "x"));
        } catch (RuntimeException e) {
            close();
            throw new IOException("SeaweedFS has not started:\n" + Files.readString(folder.resolve("log")), e);
        }
    }

    /** SeaweedFS also listens on these files. A killed server leaves them, and another user's server then cannot use the port. */
    private static Stream<Path> socketsOf(int port) {
        return Stream.of("master", "volume", "filer", "s3")
                .flatMap(part -> Stream.of(part, part + "-grpc"))
                .map(name -> Path.of("/tmp/seaweedfs-" + name + "-" + port + ".sock"));
    }

    public String endpoint() {
        return "http://" + Scratch.LOOPBACK + ":" + link.port();
    }

    /** The network between Millrace and the server. This class's own requests go around it. */
    public FaultyLink link() {
        return link;
    }

    private Map<String, String> properties() {
        return Map.of(
                "aws.endpointUrl",
                endpoint(),
                "aws.accessKeyId",
                KEY,
                "aws.secretAccessKey",
                SECRET,
                "aws.region",
                "us-east-1",
                "aws.disableEc2Metadata",
                "true");
    }

    /** Returns the options by which another JVM finds the server. */
    public List<String> javaOptions() {
        return properties().entrySet().stream()
                .map(property -> "-D" + property.getKey() + "=" + property.getValue())
                .toList();
    }

    public S3Client client() {
        return client;
    }

    public boolean put(String key, String text) {
        return client.putObject(request -> request.bucket(BUCKET).key(key), RequestBody.fromString(text)) != null;
    }

    public byte[] bytes(String key) {
        return client.getObjectAsBytes(request -> request.bucket(BUCKET).key(key))
                .asByteArray();
    }

    /** Lists the keys that begin with a prefix, in order. */
    public List<String> keys(String prefix) {
        return client.listObjectsV2Paginator(request -> request.bucket(BUCKET).prefix(prefix)).contents().stream()
                .map(S3Object::key)
                .filter(key -> !key.endsWith("/"))
                .sorted()
                .toList();
    }

    /** Lists the unfinished uploads whose keys begin with a prefix. */
    public List<MultipartUpload> uploads(String prefix) {
        return client
                .listMultipartUploadsPaginator(request -> request.bucket(BUCKET).prefix(prefix))
                .uploads()
                .stream()
                .toList();
    }

    /** Copies the objects below a prefix, which ends in a slash, into a new folder in a local one. */
    public Output download(String prefix, Path parent) throws IOException {
        Path folder = Files.createTempDirectory(parent, "download");
        for (String key : keys(prefix)) {
            Path copy = folder.resolve(key.substring(prefix.length()));
            Files.createDirectories(requireNonNull(copy.getParent()));
            Files.write(copy, bytes(key));
        }
        return Output.local(folder);
    }

    @Override
    public void close() throws IOException {
        weed.destroyForcibly().onExit().join();
        link.close();
        for (Path socket : ownPorts.stream().flatMap(S3Server::socketsOf).toList()) {
            Files.deleteIfExists(socket);
        }
    }
}
