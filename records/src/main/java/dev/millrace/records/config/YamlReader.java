package dev.millrace.records.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Failures;
import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.ReaderException;

/** Reads YAML files, and templates of them. No error quotes the file, which may hold passwords. */
public final class YamlReader {
    private static final int MAX_BYTES = 64 << 20;
    private static final int MAX_DEPTH = 100;
    /** Aliases can make far more values than the file has bytes. A larger file may have as many as it could hold without them. */
    private static final int MAX_VALUES = 3_000_000;

    private final Origin file;
    private final Scalars scalars = new Scalars();
    private final int maxValues;
    private int values;

    private YamlReader(Origin file, int maxValues) {
        this.maxValues = maxValues;
        this.file = file;
    }

    /** Reads a file. One named {@code *.liquid} is rendered first. */
    public static Node.Mapping read(Path path) {
        return read(path, MAX_BYTES);
    }

    /** Reads a file that a load has written, such as its journal, which grows with the load and must always open again. */
    public static Node.Mapping readState(Path path) {
        return read(path, Integer.MAX_VALUE - 1);
    }

    private static Node.Mapping read(Path path, int maxBytes) {
        String text = text(path, maxBytes);
        return path.toString().endsWith(".liquid")
                ? parse(Liquid.render(text, path, System.getenv()), Origin.of(path + " (rendered)"))
                : parse(text, Origin.of(path));
    }

    static String text(Path path) {
        return text(path, MAX_BYTES);
    }

    private static String text(Path path, int maxBytes) {
        Origin origin = Origin.of(path);
        try (InputStream in = Files.newInputStream(path)) {
            byte[] bytes = in.readNBytes(maxBytes + 1);
            if (bytes.length > maxBytes) {
                throw new ConfigException(
                        origin, "a config may have " + (MAX_BYTES >> 20) + " MiB at most; is this the right file?");
            }
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new ConfigException(origin, "this is not UTF-8 text; save it as UTF-8");
        } catch (IOException e) {
            throw new ConfigException(origin, "cannot be read: " + Failures.describe(e));
        }
    }

    public static Node.Mapping parse(String text, Origin file) {
        LoaderOptions limits = new LoaderOptions();
        limits.setCodePointLimit(Integer.MAX_VALUE);
        limits.setNestingDepthLimit(MAX_DEPTH);
        limits.setMaxAliasesForCollections(MAX_VALUES);
        try {
            var root = new Yaml(limits).compose(new StringReader(text));
            InvisibleCharacters.check(text, limits, file);
            Node node = root == null
                    ? Node.of(Map.of(), file)
                    : new YamlReader(file, Math.max(MAX_VALUES, text.length() / 2)).convert(root, file, 0);
            if (node instanceof Node.Mapping mapping) {
                return mapping;
            }
            throw new ConfigException(file, "write keys with values, such as in: and out:");
        } catch (MarkedYAMLException e) {
            Mark mark = e.getProblemMark();
            int line = mark == null ? -1 : mark.getLine() + 1;
            throw new ConfigException(
                    file.atLine(line),
                    "this is not valid YAML: " + explain(String.valueOf(e.getProblem()))
                            + InvisibleCharacters.hint(text, Math.max(0, line)));
        } catch (ReaderException e) {
            String before = text.substring(0, text.indexOf(e.getCodePoint()) + 1);
            throw new ConfigException(
                    file.atLine((int) before.lines().count()),
                    "YAML does not allow the character " + InvisibleCharacters.name(e.getCodePoint()) + "; remove it");
        } catch (YAMLException e) {
            throw new ConfigException(file, "this is not valid YAML: " + e.getMessage());
        }
    }

    /** Rewords SnakeYAML's description of a syntax error, without the parts that quote the file. */
    private static String explain(String problem) {
        if (problem.contains("cannot start any token")) {
            return "indent with spaces, and put quotes around a value that begins with %, @ or `";
        }
        if (problem.contains("escape")) {
            return "a backslash in double quotes begins an escape; double it, or use single quotes";
        }
        if (problem.matches("(?s).*(alias|tag|URI|alphabetic|unexpected character|indicator).*")) {
            return "put quotes around a value that begins with *, &, !, | or >";
        }
        return problem.replaceFirst("(?s),? but (found|got).*", "");
    }

    private Origin lineOf(org.yaml.snakeyaml.nodes.Node node) {
        return file.atLine(node.getStartMark().getLine() + 1);
    }

    private Node convert(org.yaml.snakeyaml.nodes.Node node, Origin origin, int depth) {
        if (++values > maxValues || depth > MAX_DEPTH) {
            throw new ConfigException(origin, "this nests too deeply, or its aliases expand too far");
        }
        if (node instanceof ScalarNode scalar) {
            return new Node.Scalar(scalar.getValue(), scalars.valueOf(scalar), origin);
        }
        if (node instanceof SequenceNode list) {
            return new Node.Sequence(
                    list.getValue().stream()
                            .map(item -> convert(item, lineOf(item), depth + 1))
                            .toList(),
                    origin);
        }
        Map<String, Node> members = new LinkedHashMap<>();
        for (NodeTuple member : ((MappingNode) node).getValue()) {
            if (!(member.getKeyNode() instanceof ScalarNode key)) {
                throw new ConfigException(
                        lineOf(member.getKeyNode()),
                        "write a plain key here; a file with {{ }} must be named *.yml.liquid");
            }
            Node value = convert(member.getValueNode(), lineOf(key), depth + 1);
            if (key.getTag().equals(Tag.MERGE)) {
                (value instanceof Node.Sequence several ? several.items() : List.of(value))
                        .stream()
                                .filter(Node.Mapping.class::isInstance)
                                .forEach(base -> ((Node.Mapping) base).members().forEach(members::putIfAbsent));
            } else {
                members.put(key.getValue(), value);
            }
        }
        return new Node.Mapping(members, origin);
    }

    /** Parses YAML's nulls, booleans and numbers. Everything else, dates included, is text. */
    private static final class Scalars extends SafeConstructor {
        Scalars() {
            super(new LoaderOptions());
        }

        @Nullable
        Object valueOf(ScalarNode node) {
            try {
                return Set.of(Tag.NULL, Tag.BOOL, Tag.INT, Tag.FLOAT).contains(node.getTag())
                        ? getConstructor(node).construct(node)
                        : node.getValue();
            } catch (NumberFormatException e) {
                return node.getValue();
            }
        }
    }
}
