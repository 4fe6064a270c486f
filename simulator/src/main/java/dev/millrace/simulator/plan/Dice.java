package dev.millrace.simulator.plan;

import java.time.Duration;
import java.util.List;
import java.util.Random;

/** The choices of one seed. */
public record Dice(Random random) {
    public boolean oneIn(int n) {
        return random.nextInt(n) == 0;
    }

    /** Both bounds are included. */
    public int between(int min, int max) {
        return random.nextInt(min, max + 1);
    }

    /** A number from 1 to the maximum, of which each order of magnitude is equally likely. */
    public int upTo(int max) {
        return (int) StrictMath.pow(max + 1.0, random.nextDouble());
    }

    public Duration millisUpTo(int max) {
        return Duration.ofMillis(upTo(max));
    }

    public <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    public String pick(String... choices) {
        return pick(List.of(choices));
    }

    /** At least one of the choices, in their order. */
    public <T> List<T> some(List<T> choices) {
        T sure = pick(choices);
        return choices.stream().filter(each -> each.equals(sure) || oneIn(2)).toList();
    }
}
