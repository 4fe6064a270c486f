package dev.millrace.storage.s3;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.urlconnection.ProxyConfiguration;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;

/** Builds an S3 client. What the settings leave open comes from the SDK's own chain: the environment, profiles and roles. */
final class S3Clients {
    /** The SDK backs off between attempts, and for longer when S3 asks it to slow down. */
    private static final int ATTEMPTS = 6;

    /** A socket's timeout does not cover sending, so this ends an attempt whose server has stopped reading. */
    private static final Duration LONGEST_ATTEMPT = Duration.ofMinutes(10);

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

    private S3Clients() {}

    static S3Client create(S3Settings settings, Duration timeout) throws IOException {
        boolean hasOwnEndpoint = Stream.of(
                        System.getenv("AWS_ENDPOINT_URL"),
                        System.getenv("AWS_ENDPOINT_URL_S3"),
                        System.getProperty("aws.endpointUrl"))
                .anyMatch(Objects::nonNull);
        Optional<URI> endpoint = settings.find("endpoint")
                .map(host -> URI.create(
                        host.contains("://")
                                ? host
                                : (settings.flag("connection.ssl.enabled").orElse(true) ? "https://" : "http://")
                                        + host));
        Region region = region(settings, endpoint);
        S3ClientBuilder client = S3Client.builder()
                .httpClientBuilder(http(settings, timeout))
                // Waiting for the server's consent would add a round trip to each body.
                .serviceConfiguration(s3 -> s3.expectContinueEnabled(false))
                .region(region)
                .crossRegionAccessEnabled(endpoint.isEmpty() && !hasOwnEndpoint)
                .forcePathStyle(settings.flag("path.style.access").orElse(hasOwnEndpoint))
                .credentialsProvider(assumeRole(settings, credentials(settings), region, timeout))
                // Each body carries its MD5, which all servers check. Many of them refuse the SDK's newer checksums.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .overrideConfiguration(calls -> calls.apiCallAttemptTimeout(LONGEST_ATTEMPT)
                        .retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(ATTEMPTS)
                                .build()));
        endpoint.ifPresent(client::endpointOverride);
        return client.build();
    }

    private static UrlConnectionHttpClient.Builder http(S3Settings settings, Duration timeout) {
        UrlConnectionHttpClient.Builder http =
                UrlConnectionHttpClient.builder().socketTimeout(timeout).connectionTimeout(CONNECT_TIMEOUT);
        settings.find("proxy.host")
                .ifPresent(host -> http.proxyConfiguration(ProxyConfiguration.builder()
                        .endpoint(URI.create("http://" + host + ":"
                                + settings.find("proxy.port").orElse("80")))
                        .username(settings.find("proxy.username").orElse(null))
                        .password(settings.find("proxy.password").orElse(null))
                        .build()));
        return http;
    }

    private static Region region(S3Settings settings, Optional<URI> endpoint) {
        Optional<String> inEndpoint = endpoint.map(URI::getHost)
                .filter(host -> host.contains(".amazonaws.com"))
                .flatMap(host -> Pattern.compile("[a-z]{2}(-[a-z]+)+-\\d+")
                        .matcher(host)
                        .results()
                        .findFirst())
                .map(found -> found.group());
        Optional<String> named = settings.find("endpoint.region").or(() -> inEndpoint);
        try {
            return named.isPresent() ? Region.of(named.get()) : new DefaultAwsRegionProviderChain().getRegion();
        } catch (SdkClientException none) {
            return Region.US_EAST_1; // S3 redirects from there to the bucket's region.
        }
    }

    private static AwsCredentialsProvider credentials(S3Settings settings) throws IOException {
        Optional<String> key = settings.find("access.key");
        Optional<String> secret = settings.find("secret.key");
        String providers = settings.find("aws.credentials.provider").orElse("");
        if (providers.matches("[\\w.]*Anonymous\\w*")) {
            return AnonymousCredentialsProvider.create();
        }
        if (providers.matches("[\\w.]*Instance\\w*")) {
            return InstanceProfileCredentialsProvider.create();
        }
        if (providers.matches("[\\w.]*Profile\\w*")) {
            ProfileCredentialsProvider.Builder profile = ProfileCredentialsProvider.builder();
            settings.find("auth.profile.name").ifPresent(profile::profileName);
            settings.find("auth.profile.file")
                    .ifPresent(file -> profile.profileFile(
                            from -> from.content(Path.of(file)).type(ProfileFile.Type.CREDENTIALS)));
            return profile.build();
        }
        if (key.isPresent() != secret.isPresent()) {
            throw new IOException("S3 needs both an access key and a secret key, or neither");
        }
        if (key.isEmpty()) {
            return DefaultCredentialsProvider.builder().build();
        }
        Optional<String> token = settings.find("session.token");
        return StaticCredentialsProvider.create(
                token.isPresent()
                        ? AwsSessionCredentials.create(key.get(), secret.get(), token.get())
                        : AwsBasicCredentials.create(key.get(), secret.get()));
    }

    private static AwsCredentialsProvider assumeRole(
            S3Settings settings, AwsCredentialsProvider own, Region region, Duration timeout) {
        Optional<String> role = settings.find("assumed.role.arn");
        if (role.isEmpty()) {
            return own;
        }
        return StsAssumeRoleCredentialsProvider.builder()
                .stsClient(StsClient.builder()
                        .httpClientBuilder(http(settings, timeout))
                        .region(region)
                        .credentialsProvider(own)
                        .build())
                .refreshRequest(request -> request.roleArn(role.get())
                        .roleSessionName(
                                settings.find("assumed.role.session.name").orElse("millrace"))
                        .externalId(settings.find("assumed.role.external.id").orElse(null))
                        .policy(settings.find("assumed.role.policy").orElse(null)))
                .build();
    }
}
