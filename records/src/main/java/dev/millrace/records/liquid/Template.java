package dev.millrace.records.liquid;

import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Origin;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.function.Function;

/** A parsed template. Parsing and rendering throw {@link ConfigException}. */
public final class Template {
    final Statement body;

    /** Parses a template. The file is used only in error messages. */
    public Template(String text, Path file) {
        body = TemplateParser.parse(Tokenizer.split(text, Origin.of(file)));
    }

    /**
     * Renders the template.
     *
     * @param includes finds the template that an include tag names
     * @param clock gives {@code now}, and the zone of a time that has none
     */
    public String render(Map<String, ?> variables, Function<String, Template> includes, Clock clock) {
        StringBuilder out = new StringBuilder();
        body.render(new Context(variables, includes, clock), out);
        return out.toString();
    }
}
