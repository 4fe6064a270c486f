/**
 * A simulated computer, which knows nothing about the agent: threads, a clock, processes and disks.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>One thread runs at a time, so nothing here needs a lock. Every choice comes from the run's seed.
 *   <li>A thread gives way only where it waits, or in a disk call during which it holds no monitor.
 *   <li>A killed process has no further effect. Its threads unwind, and each call that they make throws.
 *   <li>A kill loses no written byte. A power cut keeps what was synced, and any part of the rest.
 * </ul>
 */
@NullMarked
package dev.millrace.simulator.machine;

import org.jspecify.annotations.NullMarked;
