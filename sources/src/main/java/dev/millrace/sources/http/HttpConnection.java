package dev.millrace.sources.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.sources.net.Connection;
import dev.millrace.sources.net.Inbox;
import dev.millrace.sources.net.Request;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.ByteArrayOutputStream;
import java.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers each request of one connection, and answers it once its events are in the channels. */
final class HttpConnection extends Connection {
    private final long maxBytes;
    private final Clock clock;
    private @Nullable HttpRequest request;
    private ByteArrayOutputStream body = new ByteArrayOutputStream();

    HttpConnection(SocketChannel channel, Inbox inbox, long maxBytes, Clock clock) {
        super(channel, inbox);
        this.maxBytes = maxBytes;
        this.clock = clock;
    }

    @Override
    protected void received(Object message) {
        if (((HttpObject) message).decoderResult().isFailure()) {
            refuse(HttpResponseStatus.BAD_REQUEST, "this is not a valid HTTP request");
        } else if (message instanceof HttpRequest head) {
            begin(head);
        } else if (message instanceof HttpContent content) {
            body.writeBytes(ByteBufUtil.getBytes(content.content()));
            if (body.size() > maxBytes) {
                refuseAsTooLarge();
            } else if (!hold(body.size())) {
                refuse(HttpResponseStatus.SERVICE_UNAVAILABLE, "too many large requests at once; send it again later");
            } else if (message instanceof LastHttpContent) {
                finish(requireNonNull(request));
            }
        }
    }

    private void begin(HttpRequest head) {
        request = head;
        if (!head.method().equals(HttpMethod.POST) && !head.method().equals(HttpMethod.GET)) {
            refuse(HttpResponseStatus.METHOD_NOT_ALLOWED, "send events with POST");
        } else if (HttpUtil.getContentLength(head, 0L) > maxBytes) {
            refuseAsTooLarge();
        } else if (HttpUtil.is100ContinueExpected(head)) {
            sendInTurn(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
        }
    }

    private void finish(HttpRequest head) {
        byte[] json = body.toByteArray();
        body = new ByteArrayOutputStream();
        hold(0);
        boolean keepAlive = HttpUtil.isKeepAlive(head);
        try {
            List<Batch> events = JsonEvents.parse(json, HttpUtil.getCharset(head, UTF_8), clock.millis());
            submit(new Request(
                    events,
                    Request.Handling.ALL_OR_NOTHING,
                    accepted -> send(
                            accepted
                                    ? response(HttpResponseStatus.OK, "", keepAlive)
                                    : response(
                                            HttpResponseStatus.SERVICE_UNAVAILABLE,
                                            "the channel is full, and nothing was stored; send it again later\n",
                                            keepAlive))));
        } catch (IllegalArgumentException e) {
            sendInTurn(response(HttpResponseStatus.BAD_REQUEST, e.getMessage() + "\n", keepAlive));
        }
        if (!keepAlive) {
            hangUp();
        }
    }

    private void refuseAsTooLarge() {
        refuse(
                HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE,
                "a request may have " + maxBytes + " bytes at most; send fewer events at a time");
    }

    private void refuse(HttpResponseStatus status, String why) {
        body = new ByteArrayOutputStream();
        sendInTurn(response(status, why + "\n", false));
        hangUp();
    }

    private static FullHttpResponse response(HttpResponseStatus status, String text, boolean keepAlive) {
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(text.getBytes(UTF_8)));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, "text/plain; charset=UTF-8")
                .set(HttpHeaderNames.CONNECTION, keepAlive ? "keep-alive" : "close")
                .setInt(HttpHeaderNames.CONTENT_LENGTH, response.content().readableBytes());
        return response;
    }
}
