package dev.millrace.api.source;

import dev.millrace.api.Batches;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** Turns the requests of an http source into events. It runs on the source's network thread, so it must not block. */
public interface HttpHandler {
    /**
     * Adds the events of a request. If it throws, none of them is stored.
     *
     * @throws IllegalArgumentException if the request is at fault. The sender gets the message, with status 400.
     * @throws IOException if the handler is at fault. The message is logged, and the sender gets status 500.
     */
    void read(Request request, Batches events) throws IOException;

    /** Returns the size of the largest body, if the handler has a limit of its own. */
    default OptionalInt maxBodyBytes() {
        return OptionalInt.empty();
    }

    /** A whole request. It is valid only during the call. */
    interface Request {
        String method();

        /** Returns the path and the query as they were sent. */
        String uri();

        /** Returns the version, such as {@code HTTP/1.1}. */
        String protocol();

        Set<String> headerNames();

        /** Returns the values of a header, whose name may be in any letter case. */
        List<String> headers(String name);

        default Optional<String> contentType() {
            return headers("Content-Type").stream().findFirst();
        }

        /** Returns the charset that the content type names, if Java has it. */
        Optional<Charset> charset();

        /** Returns the parameters of the query. */
        Map<String, List<String>> queryParameters();

        /** Returns the parameters in the body, which are none unless it is a posted form. */
        Map<String, List<String>> formParameters(Charset charset);

        /** Returns the body in a buffer with an array, which the handler may overwrite. */
        ByteBuffer body();

        InetSocketAddress remoteAddress();

        InetSocketAddress localAddress();

        boolean isSecure();
    }
}
