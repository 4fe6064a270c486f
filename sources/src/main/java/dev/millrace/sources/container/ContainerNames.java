package dev.millrace.sources.container;

import dev.millrace.api.HeaderValues;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the names of a pod and its container from the path of their log. */
public final class ContainerNames {
    private static final String ID = "(?<containerId>[0-9a-f]{64})";
    private static final String POD = "(?<pod>[^/_]+)";
    private static final String NAMESPACE = "(?<namespace>[^/_]+)";
    private static final String CONTAINER = "(?<container>[^/_]+)";

    /** The end of a path. Its named groups become headers. */
    private record Layout(Pattern path, List<String> headers) {
        Layout(String path, String... headers) {
            this(Pattern.compile("/" + path + "\\.log(\\.[^/]*)?$"), List.of(headers));
        }
    }

    private static final List<Layout> LAYOUTS = List.of(
            // The kubelet's links in /var/log/containers.
            new Layout(
                    POD + "_" + NAMESPACE + "_" + CONTAINER + "-" + ID, "pod", "namespace", "container", "containerId"),
            // The kubelet's files in /var/log/pods.
            new Layout(NAMESPACE + "_" + POD + "_[0-9a-f-]+/" + CONTAINER + "/\\d+", "pod", "namespace", "container"),
            // Docker's files in /var/lib/docker/containers.
            new Layout(ID + "-json", "containerId"));

    private ContainerNames() {}

    /** Returns the headers that the paths give, such as a link and its target. An earlier path takes precedence. */
    public static Map<String, HeaderValues> headers(Path... paths) {
        Map<String, HeaderValues> headers = new LinkedHashMap<>();
        for (Path path : paths) {
            for (Layout layout : LAYOUTS) {
                Matcher names = layout.path().matcher(path.toString());
                if (names.find()) {
                    layout.headers()
                            .forEach(header -> headers.putIfAbsent(header, HeaderValues.of(names.group(header))));
                }
            }
        }
        return headers;
    }
}
