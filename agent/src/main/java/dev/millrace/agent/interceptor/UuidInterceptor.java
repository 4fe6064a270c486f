package dev.millrace.agent.interceptor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Interceptor;
import dev.millrace.api.Span;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.source.Source;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;

/**
 * Gives each event an id of its own. Where the source has positions, the id follows from the event's position, so a
 * replayed event gets it again.
 *
 * <p>The id is the encryption of the event's offset and of its rank among the events of that offset, under a key that is a
 * digest of their origin. It looks like a random UUID, and is no more likely to repeat than one.
 *
 * @param origins names the sequence in which a span's offsets count
 */
public record UuidInterceptor(String header, boolean preserve, String prefix, Function<Span, String> origins)
        implements Interceptor {
    private static final int ID_BYTES = 16;

    private static final Setting<String> HEADER =
            Setting.text("headerName", "The header.").byDefault("id");
    private static final Setting<Boolean> PRESERVE =
            Setting.flag("preserveExisting", true, "Whether an event keeps the id that it has.");
    private static final Setting<String> PREFIX = Setting.text("prefix", "Put before each id.");

    public static final ComponentType<Interceptor> TYPE = new ComponentType<>(
            Interceptor.class,
            List.of("uuid", "org.apache.flume.sink.solr.morphline.UUIDInterceptor$Builder"),
            "Sets a header to a UUID. An event that its source replays after a crash gets the same one again.",
            List.of(HEADER, PRESERVE, PREFIX),
            settings -> new UuidInterceptor(
                    settings.get(HEADER),
                    settings.get(PRESERVE),
                    settings.find(PREFIX).orElse(""),
                    Span::stream));

    /** Returns this interceptor for the events of a source. */
    public UuidInterceptor behind(Source source) {
        return new UuidInterceptor(header, preserve, prefix, source::originOf);
    }

    @Override
    public Batch intercept(Batch batch, Context context) {
        Span span = batch.span();
        ByteBuffer places = ByteBuffer.allocate(batch.size() * ID_BYTES);
        for (int i = 0, rank = 0; i < batch.size(); i++) {
            long offset = span == null ? i : batch.offset(i);
            rank = span != null && i > 0 && offset == batch.offset(i - 1) ? rank + 1 : 0;
            places.putLong(offset).putLong(rank);
        }
        String origin = span == null ? UUID.randomUUID().toString() : origins.apply(span);
        ByteBuffer bits = ByteBuffer.wrap(encrypt(header + "\n" + origin, places.array()));
        String[] ids = new String[batch.size()];
        Arrays.setAll(ids, i -> prefix + version4(bits.getLong(), bits.getLong()));
        HeaderValues column = HeaderValues.ofTexts(ids);
        return preserve ? batch.withDefaultHeader(header, column) : batch.withHeader(header, column);
    }

    /** This must never change, or an event that is replayed after an upgrade would get another id. */
    private static byte[] encrypt(String origin, byte[] places) {
        try {
            byte[] key = MessageDigest.getInstance("SHA-256").digest(origin.getBytes(UTF_8));
            Cipher cipher = Cipher.getInstance("AES/ECB/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, 0, ID_BYTES, "AES"));
            return cipher.doFinal(places);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every Java runtime has AES and SHA-256", e);
        }
    }

    private static UUID version4(long high, long low) {
        return new UUID((high & ~0xf000L) | 0x4000L, (low >>> 2) | Long.MIN_VALUE);
    }

    @Override
    public boolean mayChange(String name) {
        return name.equals(header) && !preserve;
    }
}
