package dev.millrace.records.liquid;

import dev.millrace.api.config.ConfigException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;

/** Turns tokens into statements, and defines the simple tags. */
final class TemplateParser {
    private static final Statement NOTHING = (context, out) -> {};

    /**
     * A parsed token, with the block that it opens if it opens one.
     *
     * @param isBlank whether it can write nothing but white space
     */
    private record Parsed(Statement statement, boolean isBlank) {}

    /**
     * The statements after one tag of a block, such as {@code if} or {@code else}.
     *
     * @param tags the same without the literal text
     */
    private record Branch(Token opening, List<Statement> all, List<Statement> tags) {
        Branch(Token opening) {
            this(opening, new ArrayList<>(), new ArrayList<>());
        }
    }

    /** The branches between a tag and its end tag. */
    private record Block(List<Branch> branches, boolean isBlank) {
        /**
         * Returns the body of a branch. As in Ruby, a block with only assignments and white space does not write the
         * white space.
         */
        Statement body(Branch branch) {
            return sequence(isBlank ? branch.tags() : branch.all());
        }

        /** Returns the first branch, including its white space. */
        Statement verbatim() {
            return sequence(branches.get(0).all());
        }
    }

    private final Iterator<Token> tokens;
    private int depth;

    private TemplateParser(List<Token> tokens) {
        this.tokens = tokens.iterator();
    }

    static Statement parse(List<Token> tokens) {
        return new TemplateParser(tokens).block(tokens.get(0)).verbatim();
    }

    private static Statement sequence(List<Statement> statements) {
        return (context, out) -> context.renderAll(statements, out);
    }

    /** Reads up to the end tag of the opening token, or to the end of the template if that token is no tag. */
    private Block block(Token opening, String... dividers) {
        Limits.DEPTH.check(depth++);
        List<Branch> branches = new ArrayList<>(List.of(new Branch(opening)));
        boolean isNested = opening.kind() == Token.Kind.TAG;
        boolean isBlank = true;
        while (tokens.hasNext()) {
            Token token = tokens.next();
            if (isNested && token.name().equals("end" + opening.name())) {
                depth--;
                return new Block(branches, isBlank);
            }
            if (List.of(dividers).contains(token.name())) {
                branches.add(new Branch(token));
                continue;
            }
            Parsed parsed = token.locate(() -> parse(token));
            Statement statement = located(token, parsed.statement());
            Branch branch = branches.get(branches.size() - 1);
            branch.all().add(statement);
            if (token.kind() != Token.Kind.TEXT) {
                branch.tags().add(statement);
            }
            isBlank &= parsed.isBlank();
        }
        if (isNested) {
            throw notClosed(opening);
        }
        return new Block(branches, isBlank);
    }

    private static ConfigException notClosed(Token opening) {
        return opening.error(opening.name() + " is not closed with {% end" + opening.name() + " %}");
    }

    private static Statement located(Token token, Statement statement) {
        return (context, out) -> token.locate(() -> {
            statement.render(context, out);
            Limits.TEXT.check(out.length());
            return out;
        });
    }

    private Parsed parse(Token token) {
        Statement text = (context, out) -> out.append(token.text());
        return switch (token.kind()) {
            case TEXT -> new Parsed(text, Values.strip(token.text(), true, true).isEmpty());
            case RAW -> new Parsed(text, token.text().isEmpty());
            case OUTPUT -> new Parsed(output(new Markup(token.text())), false);
            case TAG -> tag(token, new Markup(token.text()));
        };
    }

    private Parsed tag(Token token, Markup markup) {
        return switch (token.name()) {
            case "assign" -> new Parsed(assign(markup), true);
            case "capture" -> new Parsed(capture(markup.target(), block(token).verbatim()), true);
            case "comment" -> new Parsed(comment(token), true);
            case "#" -> new Parsed(NOTHING, true);
            case "if", "unless" -> conditional(block(token, "elsif", "else"));
            case "case" -> caseTag(markup.value(), block(token, "when", "else"));
            case "for" -> loop(markup, block(token, "else"));
            case "ifchanged" -> ifChanged(block(token));
            case "break" -> new Parsed((context, out) -> context.jump = Context.Jump.BREAK, false);
            case "continue" -> new Parsed((context, out) -> context.jump = Context.Jump.CONTINUE, false);
            case "cycle" -> new Parsed(cycle(markup), false);
            case "increment" -> new Parsed(counter(markup.name(), 1), false);
            case "decrement" -> new Parsed(counter(markup.name(), -1), false);
            case "echo" -> new Parsed(output(markup), false);
            case "include" -> new Parsed(new Include(markup), false);
            default ->
                throw token.error(
                        token.name().matches("end.*|else|elsif|when")
                                ? token.name() + " does not match the block that is open here"
                                : "there is no tag named `" + token.name()
                                        + "`; put literal text between {% raw %} and {% endraw %}");
        };
    }

    private static Statement output(Markup markup) {
        Expression value = markup.output();
        markup.expectEnd();
        return (context, out) -> out.append(Values.output(value.evaluate(context)));
    }

    private static Statement assign(Markup markup) {
        String name = markup.target();
        markup.expect("=");
        Expression value = markup.filtered();
        markup.expectEnd();
        return (context, out) -> context.assign(name, value.evaluate(context));
    }

    private static Statement capture(String name, Statement body) {
        return (context, out) -> context.assign(name, renderToString(body, context));
    }

    private static String renderToString(Statement body, Context context) {
        StringBuilder text = new StringBuilder();
        body.render(context, text);
        return text.toString();
    }

    private Statement comment(Token opening) {
        for (int open = 1; open > 0; ) {
            if (!tokens.hasNext()) {
                throw notClosed(opening);
            }
            String name = tokens.next().name();
            open += name.equals("comment") ? 1 : name.equals("endcomment") ? -1 : 0;
        }
        return NOTHING;
    }

    private static Parsed conditional(Block block) {
        List<Predicate<Context>> tests = block.branches().stream()
                .map(branch -> branch.opening().locate(() -> test(branch.opening())))
                .toList();
        List<Statement> bodies = block.branches().stream().map(block::body).toList();
        return new Parsed(
                (context, out) -> {
                    for (int i = 0; i < tests.size(); i++) {
                        if (tests.get(i).test(context)) {
                            bodies.get(i).render(context, out);
                            return;
                        }
                    }
                },
                block.isBlank());
    }

    private static Predicate<Context> test(Token tag) {
        if (tag.name().equals("else")) {
            return context -> true;
        }
        Markup markup = new Markup(tag.text());
        Expression condition = markup.condition();
        markup.expectEnd();
        return context -> tag.locate(() -> Values.isTrue(condition.evaluate(context)))
                != tag.name().equals("unless");
    }

    /** A {@code when} renders once for each of its values that matches, and an {@code else} if none before it has. */
    private static Parsed caseTag(Expression subject, Block block) {
        List<Branch> branches = block.branches().subList(1, block.branches().size());
        List<List<Expression>> candidates = branches.stream()
                .map(branch -> branch.opening().locate(() -> candidates(branch.opening())))
                .toList();
        return new Parsed(
                (context, out) -> {
                    boolean matched = false;
                    for (int i = 0; i < branches.size(); i++) {
                        Statement body = block.body(branches.get(i));
                        if (candidates.get(i).isEmpty() && !matched) {
                            body.render(context, out);
                        }
                        for (Expression candidate : candidates.get(i)) {
                            if (Values.test(subject.evaluate(context), "==", candidate.evaluate(context))) {
                                matched = true;
                                body.render(context, out);
                            }
                        }
                    }
                },
                block.isBlank());
    }

    private static List<Expression> candidates(Token tag) {
        Markup markup = new Markup(tag.text());
        List<Expression> values = new ArrayList<>();
        for (boolean more = tag.name().equals("when"); more; more = markup.accept(",") || markup.accept("or")) {
            values.add(markup.operand());
        }
        markup.expectEnd();
        return values;
    }

    private static Parsed loop(Markup markup, Block block) {
        List<Statement> bodies = block.branches().stream().map(block::body).toList();
        return new Parsed(
                new ForLoop(markup, bodies.get(0), bodies.size() > 1 ? bodies.get(1) : NOTHING), block.isBlank());
    }

    private static Parsed ifChanged(Block block) {
        return new Parsed(
                (context, out) -> {
                    String text = renderToString(block.verbatim(), context);
                    out.append(text.equals(context.lastChanged) ? "" : text);
                    context.lastChanged = text;
                },
                block.isBlank());
    }

    private static Statement cycle(Markup markup) {
        Expression label = markup.atLabel() ? markup.value() : null;
        markup.accept(":");
        List<Expression> values = new ArrayList<>();
        do {
            values.add(markup.value());
        } while (markup.accept(","));
        markup.expectEnd();
        String spelling = markup.since(0).replace('"', '\'');
        return (context, out) -> {
            String group = label == null ? spelling : Values.text(label.evaluate(context));
            int next = context.cycles.getOrDefault(group, 0);
            out.append(next < values.size() ? Values.output(values.get(next).evaluate(context)) : "");
            context.cycles.put(group, next + 1 < values.size() ? next + 1 : 0);
        };
    }

    /** {@code increment} writes the counter before it changes, and {@code decrement} after. */
    private static Statement counter(String name, int step) {
        return (context, out) -> {
            BigInteger before = context.globals.get(name) instanceof BigInteger count ? count : BigInteger.ZERO;
            BigInteger after = before.add(BigInteger.valueOf(step));
            context.globals.put(name, after);
            out.append(before.min(after));
        };
    }
}
