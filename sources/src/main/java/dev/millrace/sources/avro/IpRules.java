package dev.millrace.sources.avro;

import dev.millrace.api.config.ValueType;
import java.net.InetAddress;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Flume's {@code ipFilterRules}. The first rule that matches decides, and a sender that matches none is let in. */
record IpRules(List<Rule> rules) {
    static final ValueType<IpRules> TYPE = ValueType.COMMA_LIST.map(
            texts -> new IpRules(texts.stream().map(IpRules::rule).toList()));
    static final IpRules NONE = new IpRules(List.of());

    private static final Pattern RULE = Pattern.compile("(?i)(allow|deny)\\s*:\\s*(ip|name)\\s*:\\s*([\\w.:*?-]+)");

    record Rule(boolean allows, boolean byName, Pattern pattern) {
        boolean matches(InetAddress sender) {
            if (!byName) {
                return pattern.matcher(sender.getHostAddress()).matches();
            }
            return (sender.isLoopbackAddress() && pattern.matcher("localhost").matches())
                    || pattern.matcher(sender.getHostName()).matches();
        }
    }

    private static Rule rule(String text) {
        Matcher rule = RULE.matcher(text);
        if (!rule.matches()) {
            throw new IllegalArgumentException("write rules such as allow:ip:10.0.*,deny:name:*");
        }
        Pattern pattern = Pattern.compile(
                rule.group(3).replace(".", "\\.").replace("*", ".*").replace('?', '.'), Pattern.CASE_INSENSITIVE);
        return new Rule(rule.group(1).equalsIgnoreCase("allow"), rule.group(2).equalsIgnoreCase("name"), pattern);
    }

    boolean allows(InetAddress sender) {
        return rules.stream()
                .filter(rule -> rule.matches(sender))
                .findFirst()
                .map(Rule::allows)
                .orElse(true);
    }
}
