package dev.millrace.sources.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.BatchBuilder;
import dev.millrace.api.RawText;
import dev.millrace.api.source.HttpHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A request as Netty has decoded it. */
record ReceivedRequest(SocketChannel channel, HttpRequest head, ByteBuffer body) implements HttpHandler.Request {
    @Override
    public String method() {
        return head.method().name();
    }

    @Override
    public String uri() {
        return head.uri();
    }

    @Override
    public String protocol() {
        return head.protocolVersion().text();
    }

    @Override
    public Set<String> headerNames() {
        return head.headers().names();
    }

    @Override
    public List<String> headers(String name) {
        return head.headers().getAll(name);
    }

    @Override
    public Optional<Charset> charset() {
        return Optional.ofNullable(HttpUtil.getCharset(head, null));
    }

    @Override
    public Map<String, List<String>> queryParameters() {
        return decode(new QueryStringDecoder(head.uri()).rawQuery(), UTF_8);
    }

    @Override
    public Map<String, List<String>> formParameters(Charset charset) {
        boolean isForm = head.method().equals(HttpMethod.POST)
                && HttpHeaderValues.APPLICATION_X_WWW_FORM_URLENCODED.contentEqualsIgnoreCase(
                        HttpUtil.getMimeType(head));
        return isForm ? decode(ISO_8859_1.decode(body.duplicate()).toString(), charset) : Map.of();
    }

    /** Decodes parameters from a text that has one character for each byte. Bytes that are not in the charset are kept. */
    private static Map<String, List<String>> decode(String encoded, Charset charset) {
        Map<String, List<String>> parameters = new LinkedHashMap<>();
        String[] pairs = encoded.split("&", BatchBuilder.MAX_HEADERS + 1);
        if (pairs.length > BatchBuilder.MAX_HEADERS) {
            throw new IllegalArgumentException(
                    "a request may have " + BatchBuilder.MAX_HEADERS + " parameters at most");
        }
        for (String pair : pairs) {
            String[] parts = pair.split("=", 2);
            if (!pair.isEmpty()) {
                parameters
                        .computeIfAbsent(unescape(parts[0], charset), name -> new ArrayList<>())
                        .add(parts.length == 2 ? unescape(parts[1], charset) : "");
            }
        }
        return parameters;
    }

    private static String unescape(String text, Charset charset) {
        try {
            return RawText.decode(ISO_8859_1.encode(QueryStringDecoder.decodeComponent(text, ISO_8859_1)), charset)
                    .toString();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("a parameter has a % without two hex digits; write it as %25", e);
        }
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return channel.remoteAddress();
    }

    @Override
    public InetSocketAddress localAddress() {
        return channel.localAddress();
    }

    @Override
    public boolean isSecure() {
        return channel.pipeline().get(SslHandler.class) != null;
    }
}
