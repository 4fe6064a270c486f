package dev.millrace.simulator.machine;

/** Unwinds a thread of a process that has ended. Whatever else that thread asks of the machine throws another. */
final class Killed extends Error {
    Killed() {
        super(null, null, false, false);
    }
}
