package dev.millrace.bulk.output;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import java.io.IOException;
import java.util.List;

/** A load with a check before its first task. Recovery runs no task, so it can finish a commit that would no longer pass the check. */
final class CheckedLoad implements Output.Load {
    /** Throws if the run must not write. */
    interface Check {
        void run() throws IOException;
    }

    private final Output.Load load;
    private final Check check;
    private boolean hasPassed;

    CheckedLoad(Output.Load load, Check check) {
        this.load = load;
        this.check = check;
    }

    private synchronized void checkOnce() throws IOException {
        if (!hasPassed) {
            check.run();
            hasPassed = true;
        }
    }

    @Override
    public Output.Writer open(int task) throws IOException {
        checkOnce();
        return load.open(task);
    }

    @Override
    public boolean holds(Data report) throws IOException {
        checkOnce();
        return load.holds(report);
    }

    @Override
    public void discardAllBut(List<Data> reports) throws IOException {
        load.discardAllBut(reports);
    }

    @Override
    public Data commit(List<Data> reports) throws IOException {
        return load.commit(reports);
    }

    @Override
    public void rollBack(List<Data> reports) throws IOException {
        load.rollBack(reports);
    }

    @Override
    public List<String> files() {
        return load.files();
    }

    @Override
    public void close() throws IOException {
        load.close();
    }

    @Override
    public Data share() throws IOException {
        checkOnce();
        return load.share();
    }

    @Override
    public void adopt(List<Data> reports, boolean hadOtherAttempts) {
        load.adopt(reports, hadOtherAttempts);
    }
}
