package dev.millrace.plugins.flume;

import dev.millrace.api.Batches;
import dev.millrace.api.Failures;
import dev.millrace.api.source.HttpHandler;
import java.io.IOException;
import java.util.List;
import org.apache.flume.Event;
import org.apache.flume.source.http.HTTPBadRequestException;
import org.apache.flume.source.http.HTTPSourceHandler;
import org.slf4j.LoggerFactory;

/** Runs a handler of Flume's http source. */
record FlumeHandler(HTTPSourceHandler plugin) implements HttpHandler {
    @Override
    public void read(Request request, Batches events) throws IOException {
        for (Event event : eventsOf(request)) {
            EventCopies.add(event, events.current());
        }
    }

    private List<Event> eventsOf(Request request) throws IOException {
        try {
            return List.copyOf(FlumeBridge.inPluginContext(() -> plugin.getEvents(new ServletRequestView(request))));
        } catch (HTTPBadRequestException e) {
            throw new IllegalArgumentException(Failures.describe(e), e);
        } catch (LinkageError e) {
            throw new IOException("the handler cannot run: " + FlumeBridge.describe(e));
        } catch (Exception | StackOverflowError | AssertionError e) {
            LoggerFactory.getLogger(FlumeHandler.class).debug("The failure in full", e);
            throw new IOException(FlumeBridge.reason(e));
        }
    }
}
