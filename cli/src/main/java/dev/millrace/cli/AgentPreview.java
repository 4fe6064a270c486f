package dev.millrace.cli;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.inspect.DryRunContext;
import dev.millrace.api.Batch;
import dev.millrace.api.Numbers;
import dev.millrace.records.Table;
import java.io.IOException;
import java.util.List;

/** Shows what would become of a few of an agent's events. */
record AgentPreview(Topology topology, Sampling sampling) {
    private static final int EVENTS = 5;

    void print() throws IOException, InterruptedException {
        for (Topology.SourceNode source : sampling.sources(topology)) {
            DryRunContext dryRun = new DryRunContext();
            List<Batch> sample = sampling.take(source, EVENTS, dryRun);
            System.out.println("Source " + source.name() + (sample.isEmpty() ? " has no events now" : ""));
            printDeadLetters(dryRun);
            for (Batch batch : sample) {
                for (int event = 0; event < batch.size(); event++) {
                    System.out.println("  " + Table.safe(batch.printableHeadersOf(event) + " " + batch.text(event)));
                }
                route(source, batch, dryRun);
            }
        }
    }

    private void route(Topology.SourceNode source, Batch batch, DryRunContext dryRun) throws IOException {
        List<Batch> shares = source.routing().splitter().split(batch, dryRun);
        printDeadLetters(dryRun);
        for (int route = 0; route < shares.size(); route++) {
            String channel = source.routing().routes().get(route).channel();
            for (Topology.SinkNode sink : topology.sinksOf(channel)) {
                System.out.println("  -> " + channel + " -> " + sink.name() + " (" + sink.type() + "): "
                        + Numbers.count(shares.get(route).size(), "event"));
                sink.sink()
                        .preview(shares.get(route), dryRun)
                        .forEach(line -> System.out.println("     " + Table.safe(line)));
                printDeadLetters(dryRun);
            }
        }
    }

    private static void printDeadLetters(DryRunContext dryRun) {
        dryRun.takeDeadLetters().forEach(reason -> System.out.println("     a dead letter: " + Table.safe(reason)));
    }
}
