package dev.millrace.records.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigOriginFactory;
import dev.millrace.api.Failures;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import liqp.TemplateContext;
import liqp.TemplateParser;
import liqp.antlr.CharStreamWithLocation;
import liqp.exceptions.LiquidException;
import liqp.org.antlr.v4.runtime.CharStreams;
import liqp.parser.Flavor;
import org.jspecify.annotations.Nullable;

/** Renders a config's template. Writing a variable that is not set, and has no default, is an error. */
final class Liquid {
    private static final Pattern OUTPUT = Pattern.compile(
            "(?s)\\{%-?\\s*raw\\s*-?%}.*?endraw|(\\{\\{-?\\s*)([a-zA-Z_][\\w.]*+(?:\\[[^]]*+])?)(?!\\s*\\|\\s*default\\b)");
    private static final Pattern PARAMETER = Pattern.compile("(\\w++)\\s*:\\s*('[^']*+'|\"[^\"]*+\"|[\\w.-]++)");
    private static final Pattern INCLUDE = Pattern.compile(
            "(\\{%-?)\\s*include\\s+('[^']*+'|\"[^\"]*+\")((?:[\\s,]++\\w++\\s*:\\s*(?:'[^']*+'|\"[^\"]*+\"|[\\w.-]++))++)\\s*(-?%})");
    private static final int MAX_INCLUDES = 200;
    private static final int MAX_ITERATIONS = 1_000_000;

    private final Path folder;
    private int includes;

    private Liquid(Path folder) {
        this.folder = folder;
    }

    static String render(String template, Path file, Map<String, String> environment) {
        ConfigOrigin origin = ConfigOriginFactory.newFile(file.toString());
        Liquid liquid = new Liquid(Objects.requireNonNullElse(file.getParent(), Path.of("")));
        TemplateParser parser = new TemplateParser.Builder()
                .withFlavor(Flavor.LIQUID)
                .withErrorMode(TemplateParser.ErrorMode.STRICT)
                .withShowExceptionsFromInclude(true)
                .withMaxIterations(MAX_ITERATIONS)
                .withMaxSizeRenderedString(YamlReader.MAX_BYTES)
                .withFilter(new Required())
                .withNameResolver(liquid::include)
                .build();
        try {
            return parser.parse(guard(template, file)).render(new HashMap<>(Map.of("env", environment)));
        } catch (RuntimeException | StackOverflowError e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof ConfigException mistake) {
                    throw mistake;
                }
            }
            throw new ConfigException(
                    e instanceof LiquidException syntax ? origin.withLineNumber(syntax.line) : origin,
                    "the template cannot be rendered: " + Failures.describe(e));
        }
    }

    private CharStreamWithLocation include(String name) throws IOException {
        Path named = folder.resolve(name);
        Path file = named.resolveSibling("_" + named.getFileName() + ".yml.liquid");
        if (++includes > MAX_INCLUDES) {
            throw new ConfigException(
                    ConfigOriginFactory.newFile(file.toString()),
                    "there are more than " + MAX_INCLUDES + " includes; does it include itself?");
        }
        return new CharStreamWithLocation(CharStreams.fromString(guard(YamlReader.text(file), file)), file);
    }

    /** Passes each variable that is written without a default through {@link Required}. */
    private static String guard(String template, Path file) {
        String text = assignParameters(template.startsWith("\uFEFF") ? template.substring(1) : template);
        return OUTPUT.matcher(text).replaceAll(output -> {
            if (output.group(1) == null) {
                return "$0";
            }
            long line = text.substring(0, output.end()).lines().count();
            return "$0 | required: '" + URLEncoder.encode(line + " " + output.group(2) + " " + file, UTF_8) + "'";
        });
    }

    /** The library's include takes no parameters, so they are assigned before it. */
    private static String assignParameters(String template) {
        return INCLUDE.matcher(template)
                .replaceAll(tag -> Matcher.quoteReplacement(PARAMETER
                                .matcher(tag.group(3))
                                .results()
                                .map(each -> tag.group(1) + " assign " + each.group(1) + " = " + each.group(2) + " %}")
                                .collect(Collectors.joining()))
                        + "$1 include $2 $4");
    }

    private static final class Required extends liqp.filters.Filter {
        Required() {
            super("required");
        }

        @Override
        public Object apply(@Nullable Object value, TemplateContext context, Object... parameters) {
            if (value != null) {
                return value;
            }
            String[] place = URLDecoder.decode(parameters[0].toString(), UTF_8).split(" ", 3);
            throw new ConfigException(
                    ConfigOriginFactory.newFile(place[2]).withLineNumber(Integer.parseInt(place[0])),
                    place[1] + " is not set; set it, or write {{ " + place[1] + " | default: \"...\" }}");
        }
    }
}
