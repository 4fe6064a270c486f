package dev.millrace.bulk.run;

import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.load.Data;
import java.util.LinkedHashMap;
import java.util.Map;

/** Converts a config to data and back. Each value keeps its spelling and its place, so that messages name the same line. */
final class NodeData {
    private NodeData() {}

    static Data encode(Node node) {
        Data place = Data.NONE
                .with("file", node.origin().file())
                .with("line", node.origin().line());
        if (node instanceof Node.Mapping mapping) {
            Map<String, Object> members = new LinkedHashMap<>();
            mapping.members()
                    .forEach((key, value) -> members.put(key, encode(value).values()));
            return place.with("members", members);
        }
        if (node instanceof Node.Sequence list) {
            return place.with(
                    "items",
                    list.items().stream().map(item -> encode(item).values()).toList());
        }
        return place.with("text", ((Node.Scalar) node).text()).with("value", node.plain());
    }

    static Node decode(Data data) {
        Origin origin = new Origin(data.text("file"), (int) data.number("line"));
        if (data.has("members")) {
            Map<String, Node> members = new LinkedHashMap<>();
            data.data("members").values().forEach((key, value) -> members.put(key, decode(Data.of(value))));
            return new Node.Mapping(members, origin);
        }
        return data.has("items")
                ? new Node.Sequence(
                        data.list("items").stream().map(NodeData::decode).toList(), origin)
                : new Node.Scalar(data.text("text"), data.values().get("value"), origin);
    }
}
