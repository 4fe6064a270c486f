package dev.millrace.api;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A user's regular expression with a limit on its work, so that catastrophic backtracking on one text cannot stall a
 * flow. Each method throws {@link LimitExceeded} for a text that exceeds the budget. Thread-safe.
 *
 * <p>The budget counts the characters that a match reads. Unlike a timeout, that gives a replayed event the result
 * that it had the first time.
 */
public final class BoundedRegex {
    /** Every text may use this many character reads, however short it is. */
    private static final long MIN_READS = 10_000_000;
    /** The length of a text adds at most this many reads to its budget. They take a few seconds. */
    private static final long MAX_READS = 1_000_000_000;
    /** Java recurses for each repetition of a group such as {@code (a|b)*}. This holds at least 30,000 of them. */
    private static final long DEEP_STACK_BYTES = 32 << 20;

    /** Without groups and quantifiers, a pattern cannot backtrack, so its reads need no counting. */
    private static final Pattern LINEAR = Pattern.compile("[^(*+?{]*");
    /** Matches up to a leading {@code .*} or {@code (.*)}, unless the pattern has a backreference. */
    private static final Pattern BEFORE_LEADING_WILDCARD = Pattern.compile("(?s)(?!.*\\\\[1-9k])(?:\\(\\?[idmsuU]+\\))?"
            + "(?=(?:\\.[*+]\\??+|\\((?:\\?:|\\?<\\w+>)?\\.[*+]\\??\\))(?![*+?{]))");
    /**
     * If a leading wildcard fails at the start of a line, it fails on the rest of that line, but Java tries each
     * position. This fails at once except where a line or a search starts, which makes {@code .*DEBUG.*} linear. A
     * search starts at the end of the last match, or one character later if that match was empty.
     */
    private static final String ONCE_PER_LINE = "(?:\\G|(?<!(?!\\G).))";

    private final Pattern pattern;
    private final boolean linear;

    /** Compiles an expression as {@link Pattern#compile(String)} does. */
    public BoundedRegex(String regex) {
        Matcher start = BEFORE_LEADING_WILDCARD.matcher(regex);
        pattern = Pattern.compile(
                start.lookingAt() ? start.group() + ONCE_PER_LINE + regex.substring(start.end()) : regex);
        linear = LINEAR.matcher(regex).matches();
    }

    /** The first match anywhere in a text. */
    public Optional<Matcher> find(String text) {
        return run(text, matcher -> Optional.of(matcher).filter(Matcher::find));
    }

    /** The match at the beginning of a text. */
    public Optional<Matcher> matchStart(String text) {
        return run(text, matcher -> Optional.of(matcher).filter(Matcher::lookingAt));
    }

    /** The match of a whole text. */
    public Optional<Matcher> matchWhole(String text) {
        return run(text, matcher -> Optional.of(matcher).filter(Matcher::matches));
    }

    /** Replaces every match, as {@link Matcher#replaceAll(String)} does. All the matches share one budget. */
    public String replaceAll(String text, String replacement) {
        return run(text, matcher -> matcher.replaceAll(replacement));
    }

    public int groupCount() {
        return pattern.matcher("").groupCount();
    }

    @Override
    public String toString() {
        return pattern.pattern().replace(ONCE_PER_LINE, "");
    }

    private <T> T run(String text, Function<Matcher, T> operation) {
        try {
            return operation.apply(pattern.matcher(linear ? text : new CountedText(text)));
        } catch (StackOverflowError e) {
            return runOnDeepStack(text, operation);
        }
    }

    /**
     * Retries on a large stack. A normal one overflows after a few thousand repetitions, at a depth that depends on the
     * JIT.
     */
    private <T> T runOnDeepStack(String text, Function<Matcher, T> operation) {
        try {
            return CompletableFuture.supplyAsync(
                            () -> operation.apply(pattern.matcher(new CountedText(text))),
                            task -> new Thread(null, task, "regex", DEEP_STACK_BYTES).start())
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof StackOverflowError) {
                throw new LimitExceeded("is too long for the pattern; write (?:a|b)*+ for (?:a|b)*");
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** A text needs more work or more stack than a pattern may use. The message quotes no data. */
    public static final class LimitExceeded extends RuntimeException {
        private final String problem;

        private LimitExceeded(String problem) {
            super("the text " + problem, null, false, false);
            this.problem = problem;
        }

        /** The message without its subject, as in {@code makes the pattern backtrack too much}. */
        public String problem() {
            return problem;
        }
    }

    private static final class CountedText implements CharSequence {
        private final String text;
        private int readsLeft;

        CountedText(String text) {
            this.text = text;
            // Everyday patterns such as \w+@ take quadratic time, and must work on lines of tens of kilobytes.
            long length = Math.min(text.length(), MAX_READS);
            readsLeft = (int) (MIN_READS + Math.min(MAX_READS, 1000 * length + 4 * length * length));
        }

        @Override
        public char charAt(int index) {
            if (--readsLeft < 0) {
                throw new LimitExceeded("makes the pattern backtrack too much");
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int from, int to) {
            return text.substring(from, to);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
