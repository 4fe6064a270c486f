package dev.millrace.sources.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batches;
import dev.millrace.api.Counter;
import dev.millrace.api.Metric;
import dev.millrace.api.source.HttpHandler;
import dev.millrace.sources.net.Connection;
import dev.millrace.sources.net.Request;
import dev.millrace.sources.net.RequestQueue;
import io.netty.buffer.ByteBuf;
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
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Gathers each request of one connection, and answers it once its events are in the channels. */
final class HttpConnection extends Connection {
    private final HttpHandler handler;
    private final Counter failures;
    private final long maxBytes;
    private @Nullable HttpRequest request;
    private ByteBuf body = Unpooled.buffer(0);

    HttpConnection(SocketChannel channel, RequestQueue queue, HttpHandler handler, long maxBytes) {
        super(channel, queue);
        this.handler = handler;
        failures = queue.context().counter(Metric.READ_FAILURES);
        this.maxBytes = maxBytes;
    }

    @Override
    protected void received(Object message) {
        if (((HttpObject) message).decoderResult().isFailure()) {
            refuse(HttpResponseStatus.BAD_REQUEST, "this is not a valid HTTP request");
        } else if (message instanceof HttpRequest head) {
            begin(head);
        } else if (message instanceof HttpContent content) {
            body.writeBytes(content.content());
            if (body.readableBytes() > maxBytes) {
                refuseAsTooLarge();
            } else if (!hold(body.readableBytes())) {
                refuseForMemory();
            } else if (message instanceof LastHttpContent) {
                finish(requireNonNull(request));
            }
        }
    }

    /** An HTTP client expects an idle connection to be closed, and opens another. */
    @Override
    protected boolean timesOut(long unfinishedBytes) {
        return true;
    }

    @Override
    protected void timedOut() {
        if (request != null) {
            refuse(HttpResponseStatus.REQUEST_TIMEOUT, "the rest of the request did not come, and nothing was stored");
        }
    }

    @Override
    protected void ended() {
        body = Unpooled.buffer(0);
    }

    private void begin(HttpRequest head) {
        request = head;
        if (!head.method().equals(HttpMethod.POST) && !head.method().equals(HttpMethod.GET)) {
            refuse(HttpResponseStatus.METHOD_NOT_ALLOWED, "send events with POST");
        } else if (HttpUtil.getContentLength(head, 0L) > maxBytes) {
            refuseAsTooLarge();
        } else if (HttpUtil.is100ContinueExpected(head)) {
            sendInOrder(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
        }
    }

    private void finish(HttpRequest head) {
        boolean keepAlive = HttpUtil.isKeepAlive(head);
        try {
            Batches events = newBatches();
            handler.read(new ReceivedRequest(channel, head, body.nioBuffer()), events);
            submit(new Request(
                    events.finish(),
                    Request.Handling.ALL_OR_NOTHING,
                    accepted -> send(
                            accepted
                                    ? response(HttpResponseStatus.OK, "", keepAlive)
                                    : response(
                                            HttpResponseStatus.SERVICE_UNAVAILABLE,
                                            "the channel is full, and nothing was stored; send it again later\n",
                                            keepAlive))));
        } catch (Batches.NoRoom e) {
            reportIfMemoryBusy();
            refuseForMemory();
        } catch (IllegalArgumentException e) {
            failures.inc();
            sendInOrder(response(HttpResponseStatus.BAD_REQUEST, e.getMessage() + "\n", keepAlive));
        } catch (IOException e) {
            failures.inc();
            sendInOrder(response(
                    HttpResponseStatus.INTERNAL_SERVER_ERROR,
                    "the handler has failed, and nothing was stored\n",
                    false));
            // This logs the reason, but not too often, and closes the connection after the reply.
            throw new UncheckedIOException(e);
        }
        request = null;
        body = Unpooled.buffer(0);
        hold(0);
        if (!keepAlive) {
            closeAfterReplies();
        }
    }

    private void refuseForMemory() {
        if (wasMemoryBusy()) {
            refuse(HttpResponseStatus.SERVICE_UNAVAILABLE, "too many large requests at once; send it again later");
        } else {
            refuse(
                    HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE,
                    "the agent has too little memory for this request; send fewer events at a time, or raise its -Xmx");
        }
    }

    private void refuseAsTooLarge() {
        refuse(
                HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE,
                "a request may have " + maxBytes + " bytes at most; send less at a time");
    }

    private void refuse(HttpResponseStatus status, String why) {
        body = Unpooled.buffer(0);
        sendInOrder(response(status, why + "\n", false));
        closeAfterReplies();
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
