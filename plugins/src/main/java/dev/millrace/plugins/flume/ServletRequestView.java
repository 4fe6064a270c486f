package dev.millrace.plugins.flume;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.millrace.api.source.HttpHandler;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Proxy;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import javax.servlet.DispatcherType;
import javax.servlet.ReadListener;
import javax.servlet.ServletInputStream;
import javax.servlet.http.Cookie;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletRequestWrapper;
import org.apache.flume.source.http.HTTPBadRequestException;
import org.jspecify.annotations.Nullable;

/**
 * Shows a request to a handler as Flume's Jetty does: at the root of a server without sessions or logins. What needs a
 * servlet container, such as a dispatcher or the parts of an upload, throws {@link UnsupportedOperationException}.
 */
final class ServletRequestView extends HttpServletRequestWrapper {
    private final HttpHandler.Request request;
    private final Map<String, Object> attributes = new HashMap<>();
    private final ByteBuffer body;
    private @Nullable Charset charset;
    private @Nullable Map<String, String[]> parameters;
    private @Nullable BufferedReader reader;
    private boolean isBodyOpened;

    ServletRequestView(HttpHandler.Request request) {
        super(withoutContainer());
        this.request = request;
        body = request.body().duplicate();
        charset = request.charset().orElse(null);
    }

    /** Returns the request that answers the calls which this class does not. */
    private static HttpServletRequest withoutContainer() {
        return (HttpServletRequest) Proxy.newProxyInstance(
                HttpServletRequest.class.getClassLoader(),
                new Class<?>[] {HttpServletRequest.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "getAuthType",
                            "getRemoteUser",
                            "getUserPrincipal",
                            "getRequestedSessionId",
                            "getPathInfo",
                            "getPathTranslated" -> null;
                    case "isUserInRole", "isRequestedSessionIdValid", "isAsyncSupported", "isAsyncStarted" -> false;
                    case "getContextPath" -> "";
                    case "getDispatcherType" -> DispatcherType.REQUEST;
                    default -> throw new UnsupportedOperationException("the http source has no " + method.getName());
                });
    }

    /** As the servlet API asks, a form counts only if the body has not been opened, and then uses the body up. */
    @Override
    public Map<String, String[]> getParameterMap() {
        if (parameters == null) {
            Map<String, List<String>> all = new LinkedHashMap<>();
            try {
                all.putAll(request.queryParameters());
                if (!isBodyOpened) {
                    request.formParameters(requireNonNullElse(charset, UTF_8)).forEach((name, values) -> {
                        all.merge(
                                name,
                                values,
                                (first, more) -> Stream.concat(first.stream(), more.stream())
                                        .toList());
                        body.position(body.limit());
                    });
                }
            } catch (IllegalArgumentException e) {
                throw new HTTPBadRequestException(e.getMessage());
            }
            Map<String, String[]> arrays = new LinkedHashMap<>();
            all.forEach((name, values) -> arrays.put(name, values.toArray(String[]::new)));
            parameters = Collections.unmodifiableMap(arrays);
        }
        return parameters;
    }

    /** A body without a stated charset is UTF-8. Jetty takes most for Latin-1, which garbles what curl sends. */
    @Override
    public BufferedReader getReader() {
        if (reader == null) {
            reader = new BufferedReader(new InputStreamReader(getInputStream(), requireNonNullElse(charset, UTF_8)));
        }
        return reader;
    }

    @Override
    public Cookie @Nullable [] getCookies() {
        Cookie[] cookies = request.headers("Cookie").stream()
                .flatMap(header -> Stream.of(header.split(";", -1)))
                .map(pair -> pair.strip().split("=", 2))
                .filter(pair -> pair.length == 2 && pair[0].matches("[\\w.-]+"))
                .map(pair -> new Cookie(pair[0], pair[1]))
                .toArray(Cookie[]::new);
        return cookies.length == 0 ? null : cookies;
    }

    @Override
    public ServletInputStream getInputStream() {
        isBodyOpened = true;
        return new Body(body);
    }

    @Override
    public @Nullable String getParameter(String name) {
        String[] values = getParameterValues(name);
        return values == null ? null : values[0];
    }

    @Override
    public String @Nullable [] getParameterValues(String name) {
        return getParameterMap().get(name);
    }

    @Override
    public Enumeration<String> getParameterNames() {
        return Collections.enumeration(getParameterMap().keySet());
    }

    @Override
    public @Nullable String getHeader(String name) {
        return request.headers(name).stream().findFirst().orElse(null);
    }

    @Override
    public Enumeration<String> getHeaders(String name) {
        return Collections.enumeration(request.headers(name));
    }

    @Override
    public Enumeration<String> getHeaderNames() {
        return Collections.enumeration(request.headerNames());
    }

    @Override
    public int getIntHeader(String name) {
        return Integer.parseInt(requireNonNullElse(getHeader(name), "-1"));
    }

    @Override
    public long getDateHeader(String name) {
        String date = getHeader(name);
        return date == null
                ? -1
                : DateTimeFormatter.RFC_1123_DATE_TIME
                        .parse(date, Instant::from)
                        .toEpochMilli();
    }

    @Override
    public @Nullable String getContentType() {
        return request.contentType().orElse(null);
    }

    @Override
    public int getContentLength() {
        return getIntHeader("Content-Length");
    }

    @Override
    public long getContentLengthLong() {
        return getContentLength();
    }

    @Override
    public @Nullable String getCharacterEncoding() {
        return charset == null ? null : charset.name();
    }

    @Override
    public void setCharacterEncoding(String name) {
        charset = Charset.forName(name);
    }

    @Override
    public String getMethod() {
        return request.method();
    }

    @Override
    public String getProtocol() {
        return request.protocol();
    }

    @Override
    public String getScheme() {
        return isSecure() ? "https" : "http";
    }

    @Override
    public boolean isSecure() {
        return request.isSecure();
    }

    @Override
    public String getRequestURI() {
        return request.uri().split("\\?", 2)[0];
    }

    @Override
    public String getServletPath() {
        return URLDecoder.decode(getRequestURI().replace("+", "%2B"), UTF_8);
    }

    @Override
    public @Nullable String getQueryString() {
        int mark = request.uri().indexOf('?');
        return mark < 0 ? null : request.uri().substring(mark + 1);
    }

    @Override
    public StringBuffer getRequestURL() {
        return new StringBuffer(getScheme() + "://" + host() + getRequestURI());
    }

    @Override
    public String getServerName() {
        return host().replaceFirst(":\\d+$", "");
    }

    @Override
    public int getServerPort() {
        String port = host().substring(getServerName().length());
        return port.isEmpty() ? (isSecure() ? 443 : 80) : Integer.parseInt(port.substring(1));
    }

    @Override
    public String getRemoteAddr() {
        return request.remoteAddress().getAddress().getHostAddress();
    }

    @Override
    public String getRemoteHost() {
        return getRemoteAddr();
    }

    @Override
    public int getRemotePort() {
        return request.remoteAddress().getPort();
    }

    @Override
    public String getLocalAddr() {
        return request.localAddress().getAddress().getHostAddress();
    }

    @Override
    public String getLocalName() {
        return request.localAddress().getHostString();
    }

    @Override
    public int getLocalPort() {
        return request.localAddress().getPort();
    }

    @Override
    public @Nullable Object getAttribute(String name) {
        return attributes.get(name);
    }

    @Override
    public Enumeration<String> getAttributeNames() {
        return Collections.enumeration(attributes.keySet());
    }

    @Override
    public void setAttribute(String name, Object value) {
        attributes.put(name, value);
    }

    @Override
    public void removeAttribute(String name) {
        attributes.remove(name);
    }

    @Override
    public Locale getLocale() {
        return getLocales().nextElement();
    }

    @Override
    public Enumeration<Locale> getLocales() {
        List<Locale> wanted = request.headers("Accept-Language").stream()
                .flatMap(header -> Locale.LanguageRange.parse(header).stream())
                .map(range -> Locale.forLanguageTag(range.getRange()))
                .toList();
        return Collections.enumeration(wanted.isEmpty() ? List.of(Locale.getDefault()) : wanted);
    }

    private String host() {
        return requireNonNullElse(getHeader("Host"), getLocalAddr() + ":" + getLocalPort());
    }

    private static final class Body extends ServletInputStream {
        private final ByteBuffer bytes;

        Body(ByteBuffer bytes) {
            this.bytes = bytes;
        }

        @Override
        public int read() {
            return isFinished() ? -1 : Byte.toUnsignedInt(bytes.get());
        }

        @Override
        public int read(byte[] into, int from, int wanted) {
            int count = Math.min(wanted, available());
            bytes.get(into, from, count);
            return count == 0 && wanted > 0 ? -1 : count;
        }

        @Override
        public int available() {
            return bytes.remaining();
        }

        @Override
        public boolean isFinished() {
            return !bytes.hasRemaining();
        }

        @Override
        public boolean isReady() {
            return true;
        }

        @Override
        public void setReadListener(ReadListener listener) {
            throw new IllegalStateException("the request is not asynchronous");
        }
    }
}
