package dev.millrace.records.liquid;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Spelling;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Liquid's standard filters. */
final class Filters {
    private record Filter(int required, int optional, Function<Arguments, @Nullable Object> function) {}

    /** One use of a filter in a template. */
    record Call(String name, List<Expression> arguments, Map<String, Expression> keywords) {
        @Nullable
        Object apply(@Nullable Object input, Context context) {
            Filter filter = ALL.get(name);
            if (filter == null) {
                throw new IllegalArgumentException(
                        "there is no filter named " + name + Spelling.hint(name, ALL.keySet()));
            }
            int most = filter.required() + filter.optional();
            if (arguments.size() < filter.required() || arguments.size() > most) {
                throw new IllegalArgumentException("the filter " + name + " takes " + filter.required()
                        + (filter.optional() > 0 ? " to " + most : "") + (most == 1 ? " argument" : " arguments"));
            }
            Object result = filter.function().apply(new Arguments(input, this, context));
            Limits.TEXT.check(result instanceof String text ? text.length() : 0);
            Limits.ITEMS.check(result instanceof List<?> list ? list.size() : 0);
            return result;
        }
    }

    /** What a filter is given: its input, and its arguments by position. */
    private record Arguments(@Nullable Object input, Call call, Context context) {
        @Nullable
        Object get(int index) {
            return has(index) ? call.arguments().get(index).evaluate(context) : null;
        }

        boolean has(int index) {
            return index < call.arguments().size();
        }

        String text() {
            return Values.text(input);
        }

        String text(int index) {
            return Values.text(get(index));
        }

        String text(int index, String byDefault) {
            return has(index) ? text(index) : byDefault;
        }

        int integer(int index, int byDefault) {
            return get(index) == null ? byDefault : Values.integer(get(index));
        }

        List<@Nullable Object> items() {
            return Values.flatten(input);
        }
    }

    private static final Map<String, Filter> ALL = new HashMap<>();

    static {
        define("default", 0, 1, Filters::orDefault);
        define("date", 1, 0, in -> Dates.format(in.input(), in.text(0), in.context().clock));
        defineText();
        defineEncodings();
        defineLists();
        defineArithmetic();
    }

    private Filters() {}

    private static void define(
            String name, int required, int optional, Function<Arguments, @Nullable Object> function) {
        ALL.put(name, new Filter(required, optional, function));
    }

    private static void onText(String name, UnaryOperator<String> function) {
        define(name, 0, 0, in -> function.apply(in.text()));
    }

    private static void onItems(String name, UnaryOperator<Stream<@Nullable Object>> function) {
        define(name, 0, 0, in -> function.apply(in.items().stream()).toList());
    }

    private static void onNumbers(String name, BiFunction<Numeric, Numeric, Object> function) {
        define(name, 1, 0, in -> function.apply(Numeric.of(in.input()), Numeric.of(in.get(0))));
    }

    private static void defineText() {
        onText("upcase", text -> text.toUpperCase(Locale.ROOT));
        onText("downcase", text -> text.toLowerCase(Locale.ROOT));
        onText("capitalize", Texts::capitalize);
        onText("strip", text -> Values.strip(text, true, true));
        onText("lstrip", text -> Values.strip(text, true, false));
        onText("rstrip", text -> Values.strip(text, false, true));
        onText("strip_newlines", text -> text.replaceAll("\r?\n", ""));
        define("append", 1, 0, in -> in.text() + in.text(0));
        define("prepend", 1, 0, in -> in.text(0) + in.text());
        define("replace", 1, 1, in -> Texts.replace(in.text(), in.text(0), in.text(1), true));
        define("replace_first", 1, 1, in -> Texts.replace(in.text(), in.text(0), in.text(1), false));
        define("replace_last", 2, 0, in -> Texts.replaceLast(in.text(), in.text(0), in.text(1)));
        define("remove", 1, 0, in -> Texts.replace(in.text(), in.text(0), "", true));
        define("remove_first", 1, 0, in -> Texts.replace(in.text(), in.text(0), "", false));
        define("remove_last", 1, 0, in -> Texts.replaceLast(in.text(), in.text(0), ""));
        define("truncate", 0, 2, in -> Texts.truncate(in.text(), in.integer(0, 50), in.text(1, "...")));
        define("truncatewords", 0, 2, in -> Texts.truncateWords(in.text(), in.integer(0, 15), in.text(1, "...")));
        define("split", 1, 0, in -> Texts.split(in.text(), in.text(0)));
    }

    private static void defineEncodings() {
        onText("escape", text -> Texts.escapeMarkup(text.replace("&", "&amp;")));
        onText("h", text -> Texts.escapeMarkup(text.replace("&", "&amp;")));
        onText("escape_once", text -> Texts.escapeMarkup(text.replaceAll("&(?!([a-zA-Z]++|#\\d++);)", "&amp;")));
        onText("newline_to_br", text -> text.replaceAll("\r?\n", "<br />\n"));
        onText(
                "strip_html",
                text -> text.replaceAll("(?s)<script.*?</script>|<!--.*?-->|<style.*?</style>", "")
                        .replaceAll("<[^>]*+>", ""));
        onText(
                "url_encode",
                text -> URLEncoder.encode(text, UTF_8).replace("*", "%2A").replace("%7E", "~"));
        onText("url_decode", text -> URLDecoder.decode(text.replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8));
        onText("base64_encode", text -> Base64.getEncoder().encodeToString(text.getBytes(UTF_8)));
        onText("base64_url_safe_encode", text -> Base64.getUrlEncoder().encodeToString(text.getBytes(UTF_8)));
        onText("base64_decode", text -> decode(Base64.getDecoder(), text));
        onText("base64_url_safe_decode", text -> decode(Base64.getUrlDecoder(), text));
    }

    private static void defineLists() {
        define("size", 0, 0, in -> Objects.requireNonNullElse(Values.member(in.input(), "size"), BigInteger.ZERO));
        define("first", 0, 0, in -> Values.member(in.input(), "first"));
        define("last", 0, 0, in -> Values.member(in.input(), "last"));
        define("join", 0, 1, in -> Values.join(in.input(), in.text(0, " ")));
        define("slice", 1, 1, Filters::slice);
        define("concat", 1, 0, Filters::concat);
        onItems("uniq", Stream::distinct);
        onItems("compact", items -> items.filter(Objects::nonNull));
        onItems("sort", items -> items.sorted(Values::compare));
        onItems(
                "sort_natural",
                items -> items.sorted(
                        Comparator.comparing(item -> Values.text(item).toLowerCase(Locale.ROOT))));
        define("reverse", 0, 0, in -> {
            List<@Nullable Object> items = in.items();
            Collections.reverse(items);
            return items;
        });
    }

    private static void defineArithmetic() {
        onNumbers("plus", (a, b) -> a.apply(BigDecimal::add, b));
        onNumbers("minus", (a, b) -> a.apply(BigDecimal::subtract, b));
        onNumbers("times", (a, b) -> a.apply(BigDecimal::multiply, b));
        onNumbers("divided_by", Numeric::divide);
        onNumbers("modulo", Numeric::modulo);
        onNumbers("at_least", (a, b) -> (b.value().compareTo(a.value()) > 0 ? b : a).result());
        onNumbers("at_most", (a, b) -> (b.value().compareTo(a.value()) < 0 ? b : a).result());
        define("ceil", 0, 0, in -> Numeric.of(in.input()).round(0, RoundingMode.CEILING));
        define("floor", 0, 0, in -> Numeric.of(in.input()).round(0, RoundingMode.FLOOR));
        define("round", 0, 1, in -> Numeric.of(in.input()).round(in.integer(0, 0), RoundingMode.HALF_UP));
        define("abs", 0, 0, in -> {
            Numeric number = Numeric.of(in.input());
            return new Numeric(number.value().abs(), number.isInteger()).result();
        });
    }

    private static @Nullable Object orDefault(Arguments in) {
        Expression allowFalse = in.call().keywords().getOrDefault("allow_false", context -> false);
        boolean missing =
                Values.isTrue(allowFalse.evaluate(in.context())) ? in.input() == null : !Values.isTrue(in.input());
        if (missing || Values.isEmpty(in.input())) {
            return in.has(0) ? in.get(0) : "";
        }
        return in.input();
    }

    private static Object slice(Arguments in) {
        boolean isArray = Values.isArray(in.input());
        List<?> items = isArray ? in.items() : Texts.characters(in.text());
        int offset = Values.integer(in.get(0));
        int from = offset < 0 ? items.size() + offset : offset;
        long to = Math.min(items.size(), (long) from + in.integer(1, 1));
        List<?> slice = from >= 0 && from < to ? items.subList(from, (int) to) : List.of();
        return isArray ? slice : Values.join(slice, "");
    }

    private static Object concat(Arguments in) {
        if (!Values.isArray(in.get(0))) {
            throw new IllegalArgumentException("the filter concat needs a list; make one with split");
        }
        List<@Nullable Object> items = in.items();
        items.addAll(Values.flatten(in.get(0)));
        return items;
    }

    private static String decode(Base64.Decoder decoder, String text) {
        try {
            return new String(decoder.decode(text), UTF_8);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("the text is not valid Base64", e);
        }
    }
}
