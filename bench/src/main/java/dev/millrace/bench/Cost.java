package dev.millrace.bench;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** What a run took: seconds on the clock, seconds of CPU, and the most resident megabytes. */
record Cost(double wall, double cpu, double megabytes) {
    static Cost median(List<Cost> runs) {
        return new Cost(median(runs, Cost::wall), median(runs, Cost::cpu), median(runs, Cost::megabytes));
    }

    private static double median(List<Cost> runs, ToDoubleFunction<Cost> figure) {
        return runs.stream().mapToDouble(figure).sorted().toArray()[runs.size() / 2];
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%6.1f s %6.1f CPU s %5.0f MB", wall, cpu, megabytes);
    }
}
