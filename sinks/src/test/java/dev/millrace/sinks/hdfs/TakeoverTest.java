package dev.millrace.sinks.hdfs;

import static dev.millrace.sinks.hdfs.Member.assertHolds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.Scheduler;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.takeover.FencedException;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.sinks.files.FileFinisher;
import dev.millrace.testkit.DuckDb;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.Output;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.permission.FsPermission;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commit records on a real HDFS. The cases of a test run side by side, since each fence waits for a DataNode's heartbeat. */
class TakeoverTest {
    private static final String[] TEXT = {};
    private static final String[] BZIP2 = {"hdfs.fileType=CompressedStream", "hdfs.codeC=bzip2"};
    private static final String[] SAME_NAME = {"hdfs.emptyInUseSuffix=true"};
    private static final String[] BZIP2_SAME_NAME = {BZIP2[0], BZIP2[1], SAME_NAME[0]};
    private static final List<String[]> FORMATS = List.of(TEXT, BZIP2, SAME_NAME, BZIP2_SAME_NAME);

    private final List<Member> members = new CopyOnWriteArrayList<>();

    private interface Case {
        void run(Output output) throws Exception;
    }

    private Member member(Output output, String... settings) {
        Member member = new Member(output, settings);
        members.add(member);
        return member;
    }

    /** Returns a member that has committed three events to an open file, and synced two more without a commit. */
    private Member busy(Output output, String... settings) throws Exception {
        Member member = member(output, settings).open().deliver(3);
        member.write(2);
        member.prepare();
        return member;
    }

    @AfterEach
    void closeAllAndReportNoLoss() throws Exception {
        for (Member member : members) {
            member.close();
        }
        assertThat(members).allMatch(member -> member.lostFiles() == 0);
    }

    private static void sideBySide(Stream<Case> cases) throws Exception {
        List<Callable<Void>> runs = cases.<Callable<Void>>map(each -> () -> {
                    each.run(HdfsCluster.shared().newFolder());
                    return null;
                })
                .toList();
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<Void> run : threads.invokeAll(runs)) {
                run.get();
            }
        } finally {
            threads.shutdown();
        }
    }

    private static void cleanUp(Member member) throws Exception {
        await().atMost(Duration.ofMinutes(1)).until(member.writer::wantsCommit);
        member.commit();
    }

    @Test
    void theOwnerAndThenItsHeirDieAtEveryStep() throws Exception {
        List<Boolean> ownerSurvived = new CopyOnWriteArrayList<>();
        List<Boolean> heirSurvived = new CopyOnWriteArrayList<>();
        Stream<Case> owners = IntStream.range(0, 32).mapToObj(step -> output -> {
            Member owner = member(output, "hdfs.rollCount=4");
            owner.points.crashAfter(step);
            ownerSurvived.add(survives(() -> owner.open().deliver(3).deliver(3).stop()));
            owner.close();
            finishAfter(output, TEXT, owner);
        });
        Stream<Case> heirs = IntStream.range(0, 20).mapToObj(run -> output -> {
            String[] format = run % 2 == 0 ? BZIP2 : BZIP2_SAME_NAME;
            Member owner = busy(output, format);
            Member heir = member(output, format).open();
            heir.points.crashAfter(run / 2);
            heirSurvived.add(survives(() -> heir.takeOver(false, owner)));
            heir.close();
            assertThat(finishAfter(output, format, owner, heir)).isEqualTo(3);
            assertHasOneTrailer(output, format);
        });
        sideBySide(Stream.concat(owners, heirs));
        assertThat(ownerSurvived).as("the steps reach past the owner's end").contains(false, true);
        assertThat(heirSurvived).as("the steps reach past the heir's end").contains(false, true);
    }

    /** Hadoop's reader passes over a missing or repeated trailer, so this compares with a file that was closed normally. */
    private void assertHasOneTrailer(Output output, String[] format) throws Exception {
        Output normal = HdfsCluster.shared().newFolder();
        member(normal, format).open().deliver(3).stop();
        assertThat(lengths(output)).as(output.uri()).containsAll(lengths(normal));
    }

    private static List<Long> lengths(Output output) throws Exception {
        List<Long> lengths = new ArrayList<>();
        for (String name : output.names()) {
            lengths.add(output.fileSystem().getFileStatus(output.path(name)).getLen());
        }
        return lengths;
    }

    private static boolean survives(Work work) throws Exception {
        try {
            work.run();
            return true;
        } catch (CrashPoints.Crash | FencedException e) {
            return false;
        }
    }

    private interface Work {
        void run() throws Exception;
    }

    /** Lets a last member take over and go on, and returns the offset at which it began. */
    private int finishAfter(Output output, String[] format, Member... lost) throws Exception {
        Member last = member(output, format).open().takeOver(false, lost);
        int begin = last.next;
        assertHolds(output, begin);
        last.deliver(2).stop();
        assertHolds(output, begin + 2);
        return begin;
    }

    @Test
    void twoHeirsAndTheOwnerRecoverAtOnce() throws Exception {
        sideBySide(FORMATS.stream().map(format -> output -> {
            Member owner = busy(output, format);
            List<Member> heirs = List.of(
                    member(output, format).open(), member(output, format).open());
            sideBySide(Stream.concat(
                    Stream.<Case>of(any -> survives(owner::open)),
                    heirs.stream().map(heir -> any -> heir.takeOver(false, owner))));
            assertThat(heirs).allMatch(heir -> heir.next == 3);
            assertThat(owner.tookEffect).isFalse();
            assertHolds(output, 3);
            assertHasOneTrailer(output, format);
        }));
    }

    @Test
    void aWokenWriterIsFencedWhateverItTries() throws Exception {
        List<Function<Member, ThrowingCallable>> calls = List.of(
                zombie -> zombie::commitAtDestination,
                zombie -> zombie::prepare,
                zombie -> () -> zombie.deliver(100_000),
                zombie -> zombie::stop,
                zombie -> () -> zombie.write(Events.of("late").withHeader("to", HeaderValues.of("other"))));
        sideBySide(calls.stream()
                .flatMap(call -> Stream.of(TEXT, BZIP2).map(format -> output -> {
                    Member zombie = busy(output, with(format, "hdfs.path=" + output.uri() + "/%{to}"));
                    member(output, format).open().takeOver(false, zombie);

                    assertThatThrownBy(call.apply(zombie)).isInstanceOf(FencedException.class);
                    zombie.close();
                    assertHolds(output, 3);
                    assertThat(zombie.open().tookEffect).isFalse();
                    assertHolds(output, 3);
                })));
    }

    @Test
    void aWriterThatWakesAfterItsLogWasDeletedStagesNoFileThatNobodyWouldRemove() throws Exception {
        sideBySide(Stream.of(output -> {
            Member zombie = member(output, "hdfs.rollCount=3").open().deliver(3);
            zombie.write(3);
            cleanUp(member(output).open().takeOver(false, zombie));
            assertThat(Member.logs(output)).hasSize(1);

            zombie.clock().advance(Duration.ofSeconds(10));
            assertThatThrownBy(() -> zombie.write(1)).isInstanceOf(FencedException.class);
            assertHolds(output, 3);
        }));
    }

    private static String[] with(String[] settings, String... more) {
        return Stream.concat(Stream.of(settings), Stream.of(more)).toArray(String[]::new);
    }

    @Test
    void aCommitInDoubtIsResolvedBothWaysByTheSinkAndByItsFinisher() throws Exception {
        sideBySide(IntStream.range(0, 4).mapToObj(run -> output -> {
            boolean committed = run % 2 == 0;
            Member owner = busy(output, BZIP2);
            if (committed) {
                owner.commitAtDestination();
            }
            owner.close();
            if (run < 2) {
                owner.open();
            } else {
                owner.resolve(new FileFinisher().tookEffect(owner.inDoubt, Scheduler.system()));
                new FileFinisher().finish(owner.progress(), Scheduler.system());
            }
            assertThat(owner.tookEffect).isEqualTo(committed);
            assertHolds(output, committed ? 5 : 3);
        }));
    }

    @Test
    void anOwnerThatReturnsWithOldStateDoesNoHarm() throws Exception {
        sideBySide(FORMATS.stream()
                .flatMap(format -> IntStream.range(0, 3).mapToObj(run -> output -> {
                    Member owner = member(output, format).open().deliver(1);
                    Progress old = owner.progress();
                    owner.deliver(2).write(2);
                    owner.prepare();
                    owner.commitAtDestination();
                    owner.close();
                    if (run > 0) {
                        Member heir = member(output, format).open().takeOver(false, owner);
                        cleanUp(heir);
                        assertThat(Member.logs(output)).hasSize(1);
                    }
                    if (run < 2) {
                        owner.inDoubt = null;
                        owner.record(old);
                    }
                    owner.open();
                    assertThat(owner.tookEffect).isEqualTo(run < 2 ? null : true);
                    assertHolds(output, 5);
                })));
    }

    @Test
    void theChannelDecidesIfAUserDeletedTheLogAndALossIsStillReported() throws Exception {
        Stream<Case> logOnly = FORMATS.stream().map(format -> output -> {
            Member owner = busy(output, format);
            output.fileSystem().delete(output.path("_millrace"), true);
            assertThatThrownBy(owner::prepare).isInstanceOf(FencedException.class);
            assertThat(owner.open().tookEffect).isFalse();
            assertHolds(output, 3);
        });
        Stream<Case> dataToo = Stream.of(true, false).map(all -> output -> {
            try (Member owner = new Member(output).open().deliver(3)) {
                output.fileSystem().delete(output.path(all ? "" : output.names().get(0)), true);
                assertThat(owner.open().open().lostFiles()).isOne();
            }
        });
        sideBySide(Stream.concat(logOnly, dataToo));
    }

    @Test
    void theLogStaysSmallAndIsFencedInTheMiddleOfARotation() throws Exception {
        // Each record holds the lineage's id, so a long one fills a segment in a few commits.
        Lineage large = new Lineage("the group", "clicks-0", "x".repeat(60_000));
        sideBySide(IntStream.range(0, 9).mapToObj(step -> output -> {
            Member owner = member(output);
            owner.lineage = large;
            owner.open().deliver(1).deliver(1).deliver(1).deliver(1).deliver(1);
            assertThat(Member.logs(output)).singleElement().asString().endsWith(".1.log");
            owner.points.crashAfter(step);
            if (survives(owner::commit) || step == 8) {
                assertThat(Member.logs(output)).singleElement().asString().endsWith(".2.log");
            }
            Member heir = member(output);
            heir.lineage = large;
            assertThat(heir.open().takeOver(false, owner).next).isEqualTo(5);
            // The heir may have cleaned up already.
            assertThat(Member.logs(output))
                    .filteredOn(name -> name.startsWith(owner.owner()))
                    .allMatch(name -> name.endsWith(".sealed.log"));
            assertHolds(output, 5);
        }));
    }

    @Test
    void lostMembersAreFoundWhereverTheyAreAndTheirLogsAreRemoved(@TempDir Path local) throws Exception {
        Path records = Files.writeString(local.resolve("records.yml"), RECORDS);
        sideBySide(Stream.of(
                this::afterManyTakeovers,
                this::afterACleanHandover,
                this::afterAnOffsetReset,
                this::withoutAPartition,
                this::whileTheOwnerIsStopped,
                this::afterManyResets,
                this::underAnotherPath,
                this::afterAChangeOfPathOrSource,
                this::withUnwrittenMarkers,
                output -> withParquet(output, records, local)));
    }

    private void afterManyTakeovers(Output output) throws Exception {
        Member owner = member(output).open().deliver(1);
        for (int life = 0; life < 3; life++) {
            owner = member(output).open().takeOver(false, owner).deliver(1);
        }
        cleanUp(owner);
        assertThat(Member.logs(output)).hasSize(1);
        assertThat(Member.end(owner.sink.audit(owner.scope(), List.of()))).isEqualTo(4);
        owner.stop();
        assertThat(Member.logs(output)).singleElement().asString().endsWith(".sealed.log");
        assertHolds(output, 4);
    }

    private void afterACleanHandover(Output output) throws Exception {
        Member former = member(output).open().deliver(3);
        Member heir = member(output).open().takeOver(true, former);
        assertThat(heir.next).isEqualTo(3);
        former.commit();
        heir.clock().advance(Duration.ofMinutes(1));
        cleanUp(heir);
        assertHolds(output, 3);
        assertThat(Member.logs(output)).hasSize(1);
    }

    private void afterAnOffsetReset(Output output) throws Exception {
        busy(output);
        Member heir = member(output);
        heir.lineage = new Lineage("the group", "clicks-0", "second");
        heir.clock().advance(Duration.ofSeconds(1));
        assertThat(heir.open().takeOver(false).next).isZero();
        assertHolds(output, 3);
        cleanUp(heir);
        assertThat(Member.logs(output)).hasSize(1);
        assertThat(heir.sink.audit(heir.scope(), List.of())).hasSize(2);
    }

    private void whileTheOwnerIsStopped(Output output) throws Exception {
        Member owner = member(output).open().deliver(3);
        owner.stop();
        Member sameEpoch = member(output).open().takeOver(true);
        cleanUp(sameEpoch);
        assertThat(sameEpoch.next).isEqualTo(3);
        assertThat(Member.logs(output))
                .as("only a later owner may delete a log")
                .hasSize(2);
    }

    private void afterManyResets(Output output) throws Exception {
        Member owner = member(output).open();
        for (int reset = 0; reset < 9; reset++) {
            owner.lineage = new Lineage("the group", "clicks-0", "reset-" + reset);
            owner.clock().advance(Duration.ofSeconds(1));
            owner.commit();
        }
        assertThat(owner.open().sink.audit(owner.scope(), List.of()))
                .extracting(delivery -> delivery.lineage().id())
                .containsExactlyInAnyOrder("reset-5", "reset-6", "reset-7", "reset-8");
    }

    private void withoutAPartition(Output output) throws Exception {
        member(output).open().write(1);
        Member other = member(output).open();
        cleanUp(other);
        assertThat(Member.logs(output)).hasSize(2);
        other.clock().advance(Duration.ofHours(1));
        cleanUp(other);
        assertThat(Member.logs(output)).hasSize(1);
        assertHolds(output, 0);
    }

    private void underAnotherPath(Output output) throws Exception {
        Member owner = busy(output, "hdfs.path=" + output.uri() + "/an old+path");
        assertThat(owner.asPredecessor().allLocations().get(0)).doesNotContainAnyWhitespaces();
        Member heir = member(output, "hdfs.path=" + output.uri() + "/new");
        assertThat(Member.end(heir.sink.audit(heir.scope(), List.of(owner.asPredecessor()))))
                .isEqualTo(3);
        cleanUp(heir.open().takeOver(false, owner));
        assertHolds(output, 3);
        assertThat(output.names()).hasSize(1);
        assertThat(output.recordLengths()).hasSize(1);
    }

    private void afterAChangeOfPathOrSource(Output output) throws Exception {
        Member owner = member(output);
        owner.group = Optional.empty();
        owner.open().write(3);
        owner.commit(owner.writer);
        assertThat(owner.progress().format()).isEqualTo("files/1");
        owner.group = Optional.of("the group");
        owner.open().deliver(1);
        owner.sink = member(output, "hdfs.path=" + output.uri() + "/new").sink;
        assertThat(owner.open().takeOver(false).next).isEqualTo(4);
        owner.deliver(1).group = Optional.empty();
        assertThat(owner.open().writer.records()).isEmpty();
        assertHolds(output, 5);
    }

    private void withUnwrittenMarkers(Output output) throws Exception {
        String[] settings = {"hdfs.path=" + output.uri() + "/%Y", "hdfs.timeZone=UTC", "hdfs.successDelay=0"};
        Member owner = member(output, settings).open();
        owner.write(Events.of("0").withHeader("timestamp", HeaderValues.of("0")));
        owner.commit();
        Member heir = member(output, settings).open().takeOver(false, owner);
        assertThat(output.names()).noneMatch(name -> name.endsWith("_SUCCESS"));
        heir.write(Events.of("1", "2").withHeader("timestamp", HeaderValues.of("100000000000")));
        heir.commit();
        assertThat(output.names()).contains("1970/_SUCCESS");
    }

    private static final String RECORDS = "parser: {type: csv, columns: [{name: n, type: long}]}\n";

    private void withParquet(Output output, Path records, Path local) throws Exception {
        String[] settings = {"hdfs.fileType=Parquet", "records=" + records};
        Member owner = busy(output, settings);
        owner.commitAtDestination();
        Member heir = member(output, settings).open().takeOver(false, owner);
        assertThatThrownBy(owner.writer::publish).isInstanceOf(FencedException.class);
        heir.deliver(1).stop();
        List<String> rows = new ArrayList<>();
        for (String name : output.names()) {
            assertThat(name).endsWith(".parquet");
            try (InputStream in = output.fileSystem().open(output.path(name))) {
                Files.copy(in, local.resolve(name));
            }
            rows.addAll(DuckDb.query("select n from '" + local.resolve(name) + "'"));
        }
        assertThat(rows).containsExactlyInAnyOrderElementsOf(Events.numbers(0, 6));
    }

    @Test
    void withoutPermissionTheSinkGoesOnWithoutRecordsAndSaysSo() throws Exception {
        sideBySide(Stream.of("755", "777").map(mode -> output -> {
            output.fileSystem().mkdirs(output.path(Member.LOGS));
            output.fileSystem().setPermission(output.path(""), new FsPermission("777"));
            output.fileSystem().setPermission(output.path(Member.LOGS), new FsPermission(mode));
            Member member = member(output, "hdfs.proxyUser=web");
            member.deliver(member.sink, Events.of("0"));

            assertThat(member.degraded).contains(mode.equals("755") ? "may not write in" : "belongs to another user");
            assertThat(member.sink.probeRecords(member.scope()).orElseThrow().reason())
                    .isEqualTo(member.degraded);
            assertThat(Member.logs(output)).isEmpty();
            assertHolds(output, 1);
            assertThat(member(output).sink.probeRecords(member.scope())).isEmpty();
        }));
    }

    @Test
    void aFileThatAUserMovesIsRolledBackButNotOneThatAnHeirHasFinished() throws Exception {
        sideBySide(Stream.of(true, false).map(byHeir -> output -> {
            Member owner = member(output, BZIP2).open().deliver(3);
            if (byHeir) {
                member(output, BZIP2).open().takeOver(false, owner);
            } else {
                output.fileSystem().rename(output.path(output.names().get(0)), output.path("moved.bz2"));
            }
            owner.write(2);
            assertThatThrownBy(owner::stop).matches(e -> e instanceof FencedException == byHeir);
            owner.close();
            assertHolds(output, 3);
            assertHasOneTrailer(output, BZIP2);
        }));
    }

    @Test
    void theLocalDiskKeepsNoRecords(@TempDir Path local) throws Exception {
        Member member = member(Output.local(local)).open();
        assertThat(member.sink.recordLocation(member.scope())).isEmpty();
        assertThat(member.writer.records()).isEmpty();
    }
}
