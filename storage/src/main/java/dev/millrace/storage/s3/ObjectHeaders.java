package dev.millrace.storage.s3;

import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.protocols.jsoncore.JsonWriter;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * The headers by which requests ask for encryption and access rights.
 *
 * @param toAccess go with each request that reads or writes an object's bytes; they hold a customer's own key
 * @param toCreate go with each request that begins an object, and include the others
 */
record ObjectHeaders(Map<String, List<String>> toAccess, Map<String, List<String>> toCreate) {
    private static final String ENCRYPTION = "x-amz-server-side-encryption";
    private static final int KEY_BYTES = 32;

    /** Fails for an encryption that cannot be honoured. */
    static ObjectHeaders of(S3Settings settings) throws IOException {
        Map<String, List<String>> access = new HashMap<>();
        Map<String, List<String>> create = new HashMap<>();
        String algorithm = settings.find("encryption.algorithm").orElse("").toUpperCase(Locale.ROOT);
        Optional<String> key = settings.find("encryption.key");
        switch (algorithm) {
            case "" -> {}
            case "AES256" -> create.put(ENCRYPTION, List.of("AES256"));
            case "SSE-KMS", "DSSE-KMS" -> {
                create.put(ENCRYPTION, List.of(algorithm.equals("SSE-KMS") ? "aws:kms" : "aws:kms:dsse"));
                key.ifPresent(id -> create.put(ENCRYPTION + "-aws-kms-key-id", List.of(id)));
                settings.find("encryption.context")
                        .ifPresent(pairs -> create.put(ENCRYPTION + "-context", List.of(context(pairs))));
            }
            case "SSE-C" -> {
                access.put(ENCRYPTION + "-customer-algorithm", List.of("AES256"));
                access.put(ENCRYPTION + "-customer-key", List.of(key.orElse("")));
                access.put(
                        ENCRYPTION + "-customer-key-MD5", List.of(Md5Utils.md5AsBase64(customerKey(key.orElse("")))));
            }
            default ->
                throw new IOException(
                        "the S3 encryption that is set is not supported; choose AES256, SSE-KMS, DSSE-KMS or SSE-C");
        }
        // Hadoop and Embulk spell an ACL as BucketOwnerFullControl, and S3 as bucket-owner-full-control.
        settings.find("acl.default")
                .ifPresent(acl -> create.put(
                        "x-amz-acl",
                        List.of(acl.replaceAll("(?<=[a-z])(?=[A-Z])|_", "-").toLowerCase(Locale.ROOT))));
        create.putAll(access);
        return new ObjectHeaders(access, create);
    }

    private static byte[] customerKey(String text) throws IOException {
        byte[] key = text.matches("[A-Za-z0-9+/]{43}=") ? Base64.getDecoder().decode(text) : new byte[0];
        if (key.length != KEY_BYTES) {
            throw new IOException("SSE-C needs an encryption key of 32 bytes, in Base64");
        }
        return key;
    }

    /** Converts {@code a=1, b=2} to the JSON in Base64 that S3 takes. */
    private static String context(String pairs) {
        JsonWriter json = JsonWriter.create().writeStartObject();
        for (String pair : pairs.split(",", -1)) {
            String[] sides = pair.split("=", 2);
            json.writeFieldName(sides[0].strip()).writeValue(sides[sides.length - 1].strip());
        }
        return Base64.getEncoder().encodeToString(json.writeEndObject().getBytes());
    }

    @Override
    public String toString() {
        return toCreate.keySet().toString();
    }
}
