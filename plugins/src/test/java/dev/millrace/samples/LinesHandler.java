package dev.millrace.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.servlet.http.HttpServletRequest;
import org.apache.flume.Context;
import org.apache.flume.Event;
import org.apache.flume.event.EventBuilder;
import org.apache.flume.source.http.HTTPBadRequestException;
import org.apache.flume.source.http.HTTPSourceHandler;

/** A Flume http handler that makes an event of each line, and notes what it sees of the request. */
public final class LinesHandler implements HTTPSourceHandler {
    private String header = "";

    @Override
    public void configure(Context context) {
        header = context.getString("header");
    }

    @Override
    public List<Event> getEvents(HttpServletRequest request) throws IOException {
        Map<String, String> seen = new HashMap<>();
        request.getParameterMap().forEach((name, values) -> seen.put(name, String.join(",", values)));
        if (request.getHeader(header) == null) {
            throw new HTTPBadRequestException("send " + header);
        }
        seen.put(
                "request",
                request.getMethod() + " " + request.getRequestURI() + " " + request.getRemoteAddr() + " "
                        + request.getIntHeader(header));
        List<Event> events = new ArrayList<>(request.getReader()
                .lines()
                .map(line -> EventBuilder.withBody(line, UTF_8, seen))
                .toList());
        events.add(EventBuilder.withBody("end", UTF_8, seen));
        return events;
    }
}
