package dev.millrace.records.config;

import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import java.io.StringWriter;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.resolver.Resolver;

/** Writes YAML as people do: in blocks, with a simple item of a list on one line. Scalars keep their spelling. */
public final class YamlWriter {
    private static final Resolver RESOLVER = new Resolver();
    private static final Pattern UNSEEN = Pattern.compile("\\p{Cc}|" + InvisibleCharacters.ANY);

    /** YAML needs a question mark before a key of over 1,024 characters, and an escape takes six. */
    private static final int MAX_UNMARKED_KEY = 128;

    private YamlWriter() {}

    public static String write(Map<String, ?> plain) {
        return write(Node.of(plain, Origin.GENERATED));
    }

    /** Writes plain values on one line, with every string in quotes. For large state files it is many times quicker. */
    public static String writeLine(Map<String, ?> plain) {
        StringBuilder line = new StringBuilder();
        append(plain, line);
        return line.toString();
    }

    private static void append(@Nullable Object plain, StringBuilder line) {
        String separator = "";
        if (plain instanceof Map<?, ?> members) {
            line.append('{');
            for (Map.Entry<?, ?> member : members.entrySet()) {
                String key = String.valueOf(member.getKey());
                appendQuoted(key, line.append(separator).append(key.length() > MAX_UNMARKED_KEY ? "? " : ""));
                append(member.getValue(), line.append(": "));
                separator = ", ";
            }
            line.append('}');
        } else if (plain instanceof List<?> items) {
            line.append('[');
            for (Object item : items) {
                append(item, line.append(separator));
                separator = ", ";
            }
            line.append(']');
        } else if (plain == null || plain instanceof Number || plain instanceof Boolean) {
            line.append(plain);
        } else {
            appendQuoted(plain.toString(), line);
        }
    }

    private static void appendQuoted(String text, StringBuilder line) {
        line.append('"');
        for (int at = 0; at < text.length(); at++) {
            char next = text.charAt(at);
            if (next < ' ' || next > '~' || next == '"' || next == '\\') {
                line.append("\\u").append(HexFormat.of().toHexDigits(next));
            } else {
                line.append(next);
            }
        }
        line.append('"');
    }

    public static String write(Node node) {
        DumperOptions options = new DumperOptions();
        options.setSplitLines(false);
        StringWriter out = new StringWriter();
        new Yaml(options).serialize(convert(node, false), out);
        return out.toString();
    }

    private static org.yaml.snakeyaml.nodes.Node convert(Node node, boolean isItem) {
        if (node instanceof Node.Scalar scalar) {
            return scalar(scalar.text(), scalar.plain() instanceof String);
        }
        if (node instanceof Node.Sequence list) {
            return new SequenceNode(
                    Tag.SEQ,
                    list.items().stream().map(item -> convert(item, true)).toList(),
                    style(list.items(), true));
        }
        Map<String, Node> members = ((Node.Mapping) node).members();
        return new MappingNode(
                Tag.MAP,
                members.entrySet().stream()
                        .map(member -> new NodeTuple(scalar(member.getKey(), true), convert(member.getValue(), false)))
                        .toList(),
                style(members.values(), isItem));
    }

    private static DumperOptions.FlowStyle style(Collection<Node> values, boolean mayFlow) {
        return mayFlow && values.stream().allMatch(Node.Scalar.class::isInstance)
                ? DumperOptions.FlowStyle.FLOW
                : DumperOptions.FlowStyle.BLOCK;
    }

    private static ScalarNode scalar(String text, boolean isString) {
        return new ScalarNode(
                isString ? Tag.STR : RESOLVER.resolve(NodeId.scalar, text, true),
                text,
                null,
                null,
                UNSEEN.matcher(text).find()
                        ? DumperOptions.ScalarStyle.DOUBLE_QUOTED
                        : DumperOptions.ScalarStyle.PLAIN);
    }
}
